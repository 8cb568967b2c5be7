/* Shows of a command's arguments only what is known to be harmless. The rest becomes "…". */
#pragma once

#include "spec/spec.h"

struct harmless {
    const struct spec *spec;
    const struct spec_rule *rule; /* that was broken, or NULL */
    struct strlist texts;         /* that the event holds anyway, such as its label */
    struct strlist directories;   /* where a relative path may start */
};

#define AUTO_HARMLESS CLEANUP(harmless_free)

/* For the arguments of this process, which may have gone. */
struct harmless harmless_for(const struct spec *spec, const struct spec_rule *rule, pid_t pid);
void harmless_free(struct harmless *harmless);

/* Adds one item to `shown` for each of `argv`. It waits for no file system. */
void redact_arguments(const struct harmless *harmless, const struct strlist *argv,
                      struct strlist *shown);
/* The same for one value that is no part of a command. */
char *redact_value(const struct harmless *harmless, const char *value);
