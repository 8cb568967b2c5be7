/* Everything in a policy but its commands. A flag and its key share one entry, and so one check. */
#pragma once

#include "policy/policy.h"

/* One file, one profile or the flags, as it adds to a policy. */
struct policy_layer {
    struct policy *policy;
    const char *dir; /* where relative paths start; NULL for the current directory */
    const struct policy_owner *owner;
    unsigned number;
    bool is_profile;
};

enum setting_form {
    SETTING_ONE,
    SETTING_LIST,
    SETTING_PAIRS, /* a list of NAME=VALUE, or a map */
};

struct setting {
    const char *section; /* NULL at the top of the file */
    const char *key;
    enum setting_form form;
    int (*apply)(const struct policy_layer *layer, const char *value, struct error *error);
    size_t list; /* the offset of the strlist in the policy that it fills, or 0 */
    /* Stands in for `apply` where a value that passes it goes into that list as it was typed. */
    int (*check)(const char *value, struct error *error);
    enum lg_rule turns_on; /* 0 for none; only `signals` sets that rule */
    bool keeps_repeats;
};

/* In the order in which a layer applies them: `allow` wins over all that its layer turns on. */
enum setting_id {
    SETTING_SIGNALS,
    SETTING_PIDS_MAX,
    SETTING_ORPHAN_GRACE,
    SETTING_MEMORY_MAX,
    SETTING_OOM_VICTIM,
    SETTING_TEMP,
    SETTING_NO_CHECKOUT,
    SETTING_PIDS,
    SETTING_UNITS,
    SETTING_CHECKOUTS,
    SETTING_PATHS,
    SETTING_GIT_WRITABLE,
    SETTING_DEPUTY_PROGRAMS,
    SETTING_DEPUTY_SOCKETS,
    SETTING_WRITE_ALLOW,
    SETTING_CONNECT_ALLOW,
    SETTING_REMOTE_PORTS,
    SETTING_SHARED_PORTS,
    SETTING_OFFLINE,
    SETTING_KEYRING_OBJECTS,
    SETTING_KEYRING_REQUESTS,
    SETTING_KEYRING_ALLOW,
    SETTING_DATABASES_ALLOW,
    SETTING_CONTAINERS_ALLOW,
    SETTING_STRIP_ENV,
    SETTING_SESSION_ENV,
    SETTING_BIND,
    SETTING_LABEL_VARIABLES,
    SETTING_LABEL_OPERANDS,
    SETTING_SHOWN_WORDS,
    SETTING_SHOWN_OPERANDS,
    SETTING_SECRET_SIGNS,
    SETTING_ENFORCE,
    SETTING_ALLOW,
    SETTINGS,
};

extern const struct setting policy_settings[SETTINGS];

MUST_CHECK int setting_apply(const struct setting *setting, const struct policy_layer *layer,
                             const char *value, struct error *error);
struct strlist *setting_list(const struct setting *setting, const struct policy *policy);

/* After the last layer: looks up the names of hosts, and drops what the layers repeated. */
void policy_finish(struct policy *policy);
