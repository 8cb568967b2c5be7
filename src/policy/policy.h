/* A policy: what a profile, a file and the flags add up to. Needs no BPF and no root. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/strlist.h"
#include "match/words.h"
#include "rules.h"

#define ANYWHERE "**/"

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

/* The lists of globs that a pattern or an interpreter has. */
enum pattern_list {
    PATTERN_PROGRAM,
    PATTERN_EXCEPT_PROGRAM,
    PATTERN_SUBCOMMAND,
    PATTERN_EXCEPT_SUBCOMMAND,
    PATTERN_ARGS,
    PATTERN_WITH,
    PATTERN_UNLESS,
    PATTERN_VALUE_OPTIONS,
    PATTERN_MODULE_OPTIONS,
    PATTERN_CODE_OPTIONS,
    PATTERN_LISTS,
};

/* The commands that a rule refuses, or how an interpreter is told what to run. */
struct policy_pattern {
    char *origin; /* FILE:LINE */
    size_t rule;  /* unused in an interpreter */
    struct strlist lists[PATTERN_LISTS];
    bool ignore_case;
    bool scripts_pass;
    bool no_clusters;
    bool interpreter;
    bool multi_call;
};

struct policy_example {
    char *origin; /* FILE:LINE */
    size_t rule;
    char *line; /* as it was typed */
    struct strlist argv;
    bool denied;
};

struct policy {
    char *file;                /* NULL without one */
    const char *profile;       /* the name of the one that it starts from */
    struct strlist files;      /* it and those that it extends, as absolute paths */
    struct strlist inherited;  /* see inherited.h */
    char *home;                /* what "~" stands for */
    struct policy_rule *rules; /* indexed by rule number; enum lg_rule comes first */
    size_t rule_count;
    bool audit;
    bool names_writable;       /* a flag does, so `attach` takes no bare directory for one */
    bool own_checkout;         /* protect the checkout that holds the current directory */
    bool own_checkout_dropped; /* by --no-checkout or its key */
    int64_t pids_max;          /* 0: no limit; -1: not set */
    int64_t orphan_grace_ms;
    int64_t memory_max; /* 0: no limit */
    bool extends_strict;
    bool oom_victim;
    bool private_temp;
    bool offline;
    pid_t *pids;
    size_t pid_count;
    struct strlist units;     /* names or globs, with their suffix */
    struct strlist checkouts; /* this list and the next hold absolute paths */
    struct strlist paths;
    struct strlist git_writable;    /* relative to a protected git directory */
    struct strlist deputy_programs; /* exact names */
    struct strlist deputy_sockets;  /* absolute paths, or @NAME for an abstract socket */
    struct strlist write_allow;     /* absolute paths, or ANYWHERE and a name */
    struct strlist connect_allow;
    struct strlist remote_ports;     /* numbers */
    struct strlist shared_ports;     /* numbers */
    struct strlist keyring_objects;  /* D-Bus paths */
    struct strlist keyring_requests; /* exact names, as in the next */
    struct strlist keyring_allow;
    struct strlist databases_allow;  /* globs */
    struct strlist containers_allow; /* globs */
    struct strlist strip_env;        /* globs */
    struct strlist session_env;      /* globs */
    struct strlist bindings;         /* NAME=VALUE, one for each name */
    struct strlist label_variables;  /* the last that is set wins */
    struct strlist label_operands;   /* SCRIPT=NUMBER */
    struct strlist shown_words;      /* of a command, that an event need not mask */
    struct strlist shown_operands;   /* PROGRAM=NUMBER: so many of its first operands too */
    struct strlist secret_signs;     /* globs for a word, or for "PROGRAM WORD" */
    struct policy_pattern *patterns;
    size_t pattern_count;
    struct policy_example *examples;
    size_t example_count;
    struct json_object *rule_numbers; /* by id */
};

/* Whose policy it is. */
struct policy_owner {
    const char *home;           /* what "~" stands for */
    struct strlist other_homes; /* what it also stands for in a list of paths */
    uid_t uid;
};

struct policy_tables {
    struct policy_table commands;
    struct policy_table env;
};

/* Starts with the built-in rules, of which only those are on that no profile can do without. */
void policy_init(struct policy *policy);
void policy_free(struct policy *policy);

/* Returns the rule's number, or -ENOENT. */
int policy_find_rule(const struct policy *policy, const char *id);
/* Adds a waivable rule that is on, and returns its number. Its id means this rule from now on. */
int policy_add_rule(struct policy *policy, const char *id);

MUST_CHECK int policy_compile(const struct policy *policy, struct policy_tables *tables,
                              struct error *error);
void policy_tables_free(struct policy_tables *tables);

/* Whether a strip or session glob matches the name in a NAME=VALUE string. */
bool policy_strips(const struct policy_tables *tables, const char *variable);

/* Checks a unit's name or glob, and returns it with its suffix, ".service" if it has none. */
MUST_CHECK int policy_unit_name(const char *name, char **unit, struct error *error);
