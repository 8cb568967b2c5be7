/* Variables, and the ${NAME:-default} forms that Dockerfiles, shells and Compose files share. */
#pragma once

#include "base/json.h"
#include "base/text.h"

enum {
    EXPANSION_MAX_BYTES = 16 << 20,
    EXPANSION_MAX_DEPTH = 32,
    EXPANSION_STEP = 32, /* what a command, a word or a look-up counts for, in bytes */
};

/* The work of one whole run. After a failure nothing more expands, so callers may check late. */
struct expansion {
    size_t spent;
    const char *failure;
};

struct variables {
    json_object *values;
    const struct variables *outer; /* asked for names that are not set here */
    struct expansion *expansion;
    bool compose; /* "$$" is a dollar sign, and quotes are ordinary characters */
    bool strict;  /* a malformed or unmet reference is a failure */
};

#define AUTO_VARIABLES CLEANUP(variables_free)

/* Counts work towards the limit. Returns false once the expansion has failed. */
bool expansion_spend(struct expansion *expansion, size_t bytes);

/* A NULL value unsets the variable. */
void variables_set(struct variables *variables, const char *name, const char *value);
/* Sets a variable from "NAME=VALUE", and passes over a word of another form. */
void variables_assign(struct variables *variables, const char *word);
const char *variables_get(const struct variables *variables, const char *name);
void variables_free(struct variables *variables);

bool variables_is_assignment(const char *word);

/* Adds the value of the reference at `at`, inside `depth` others, and returns what follows it. */
const char *variables_substitute(const struct variables *variables, const char *at,
                                 struct text *out, int depth);
char *variables_expand(const struct variables *variables, const char *text);
