/* Everything in a policy but its commands. A flag and its key share one entry, and so one check. */
#pragma once

#include "policy/policy.h"

/* One file, one profile or the flags, as it adds to a policy. */
struct policy_layer {
    struct policy *policy;
    const char *dir; /* where relative paths start; NULL for the current directory */
    const char *home;
    unsigned number;
};

enum setting_form {
    SETTING_ONE,
    SETTING_LIST,
    SETTING_PAIRS, /* a list of NAME=VALUE, or a map */
};

struct setting {
    const char *section; /* NULL at the top of the file */
    const char *key;
    const char *flag; /* NULL if it has none */
    enum setting_form form;
    int (*apply)(const struct policy_layer *layer, const char *value, struct error *error);
};

/* In the order in which a layer applies them. A NULL key ends the table. */
extern const struct setting policy_settings[];

/* Drops what the layers repeated. */
void policy_finish(struct policy *policy);
