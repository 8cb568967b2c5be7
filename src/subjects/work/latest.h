/* What one keeper leaves for the next, so that it reads only the files that have changed. */
#pragma once

#include "base/strlist.h"
#include "subjects/work/ledger.h"

struct latest {
    struct journal journal;
    struct lh_table *versions; /* its records, by path; NULL if there is no journal */
};

/* The tracked files of which `git status` says nothing, whatever is in them. */
struct overlooked {
    uint64_t index_stamp; /* that the list holds for */
    struct strlist paths;
};

#define AUTO_LATEST CLEANUP(latest_free)

void latest_read(const struct ledger *ledger, struct latest *latest);
void latest_free(struct latest *latest);
/* The record of the path, if it has not changed since. */
const struct record *latest_find(const struct latest *latest, const char *inner,
                                 const struct version *now);
/* Asks git only if its index has changed. */
void latest_list_overlooked(const struct ledger *ledger, const struct latest *latest,
                            struct overlooked *overlooked);
/* A failure only costs the next keeper time, and makes a test's files count as a person's. */
void latest_write(struct ledger *ledger, const struct overlooked *overlooked);
