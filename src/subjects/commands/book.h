/* A policy's command rules, interpreters and examples, as they were read. */
#pragma once

#include "policy/policy.h"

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
    char *origin;   /* FILE:LINE */
    size_t rule;    /* unused in an interpreter, and beside `roles` */
    unsigned roles; /* enum lg_role, for a pattern that refuses nothing */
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

struct book {
    struct policy_pattern *patterns;
    size_t pattern_count;
    struct policy_example *examples;
    size_t example_count;
};

/* It is made when it is first asked for. */
struct book *book_of(const struct policy *policy);
/* Takes the patterns of the built-in rules that the policy lacks, and those for roles. */
void book_borrow(struct policy *policy, struct policy *strict);
void book_free(struct policy *policy);
