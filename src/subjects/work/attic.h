/* The runs of the tree that a person is in, and the versions that they could want back. */
#pragma once

#include "subjects/work/runs.h"
#include "subjects/work/store.h"

/* What `restore` was asked for. */
struct wish {
    char *const *paths; /* it ends with NULL */
    const char *run;
    const char *copy; /* the start of an id */
};

struct attic {
    struct store store;
    char *root;
    char *shelf;
    struct runs runs;
    struct strlist paths; /* of the wish, from the root; none for all */
};

#define AUTO_ATTIC CLEANUP(attic_free)

/* It holds the store's lock until it is freed. */
MUST_CHECK int attic_open(struct attic *attic, const struct wish *wish, struct error *error);
void attic_free(struct attic *attic);
bool attic_wants(const struct attic *attic, const char *inner);
/* Whether the version is kept, and is not what its path has now. */
bool attic_differs(const struct attic *attic, const struct record *record);

struct choice {
    const struct record **records; /* by path */
    size_t count;
    const struct run *run; /* of the last that was added */
};

/* The caller frees `records`. Fails if the wish names what there is not. */
MUST_CHECK int attic_choose(const struct attic *attic, const struct wish *wish,
                            struct choice *choice, struct error *error);
