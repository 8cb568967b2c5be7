/* A policy: what a profile, a file and the flags add up to. Needs no BPF and no root. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/strlist.h"
#include "policy/setting.h"
#include "rules.h"
#include "subjects/subject.h"

enum rule_state {
    RULE_UNUSED, /* nothing turned it on */
    RULE_ON,
    RULE_OFF, /* switched off by --allow or a file */
};

struct builtin_rule {
    const char *id;
    bool waivable;
    enum rule_state state;
    const char *because;
};

extern const struct builtin_rule builtin_rules[LG_BUILTIN_RULES];

struct policy_rule {
    char *id;
    char *because;
    bool waivable;
    enum rule_state state;
    char *origin;   /* FILE:LINE, or NULL for a built-in rule without commands */
    unsigned layer; /* which file or profile defined it; later ones extend earlier ones */
};

struct policy {
    char *file;                /* NULL without one */
    struct strlist files;      /* it and those that it extends, as absolute paths */
    const char *profile;       /* the name of the one that it starts from */
    const char *program;       /* the file name of the command of `run`, or NULL */
    struct strlist inherited;  /* see inherited.h */
    char *home;                /* what "~" stands for */
    struct policy_rule *rules; /* indexed by rule number; enum lg_rule comes first */
    size_t rule_count;
    struct json_object *rule_numbers; /* by id */
    struct values values;
    void *parts[SUBJECTS_MAX]; /* what a subject has read that is no list: see policy_part() */
    bool audit;
    bool extends_strict;
    /* For `attach`, which takes from the current directory only what is not named. */
    bool names_checkout;
    bool names_writable;
};

/* Whose policy it is. */
struct policy_owner {
    const char *home;           /* what "~" stands for */
    struct strlist other_homes; /* what it also stands for in a list of paths */
    uid_t uid;
};

/* Starts with the built-in rules, of which only those are on that no profile can do without. */
void policy_init(struct policy *policy);
void policy_free(struct policy *policy);

/* Returns the rule's number, or -ENOENT. */
int policy_find_rule(const struct policy *policy, const char *id);
/* Adds a waivable rule that is on, and returns its number. Its id means this rule from now on. */
int policy_add_rule(struct policy *policy, const char *id);

/* Whether version 1 of the format has always had this rule, so that no policy's own has its id. */
bool policy_rule_is_original(const char *id);
void **policy_part(const struct policy *policy, const struct subject *subject);
