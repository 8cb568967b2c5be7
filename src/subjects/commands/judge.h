/* The kernel's command matcher, run in this process. */
#pragma once

#include "match/words.h"
#include "policy/policy.h"

#define COMMAND_HEADER_SIZE 256

/* One exec, as the kernel would see it. */
struct command {
    char *const *argv; /* NULL-terminated */
    char *filename;    /* the path to execute; NULL for argv[0] */
    char *real_path;   /* with links resolved; NULL if there is no such file */
    bool is_stub;      /* see match/stub.h */
    char header[COMMAND_HEADER_SIZE];
};

/* Looks for argv[0] as execvp(3) would, and fills in what the file tells. */
void command_find(struct command *command);
void command_free(struct command *command);

/*
 * Returns the first matching rule that is not waived, else the first that is, else -1. `waived`
 * is NULL, or is asked about a rule with `context`.
 */
int command_judge(const struct policy_table *table, const struct command *command,
                  bool (*waived)(size_t rule, const void *context), const void *context);
