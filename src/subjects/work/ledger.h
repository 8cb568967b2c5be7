/* What a keeper knows of each name in its tree that has mattered, and its record in the store. */
#pragma once

#include <json-c/linkhash.h>

#include "subjects/work/runs.h"
#include "subjects/work/sorting.h"
#include "subjects/work/store.h"

struct item {
    char *path;
    uint64_t place;
    struct version seen;  /* at the last look */
    struct version owned; /* the last that was not the job's; its mode is 0 if there is none */
    int64_t due;          /* when to copy it, or 0 */
    int64_t look_again;   /* the same, for a look */
    int64_t copied_at;
    uint8_t hold;           /* enum lg_hold, as the kernel is to have it */
    uint8_t kept;           /* enum lg_kept, the same */
    uint8_t closes;         /* by those who may have written `seen` */
    uint8_t new_closes;     /* since the last look */
    uint8_t misses;         /* copies in a row that a write has spoilt */
    bool is_listed;         /* in `pending` */
    bool is_stale;          /* it needs a look */
    bool counts_as_touched; /* by the job, whatever the kernel says */
    bool was_moved;         /* these two are about a directory, since the last look */
    bool needs_scan;
    bool by_job;      /* `seen` is the job's doing */
    bool is_replaced; /* and `owned` is not what is there */
    bool is_open;
    bool job_made_name; /* as the kernel knows; for a directory, that holds for all below it */
    bool job_moved_name;
    bool is_made; /* by this test job or an earlier one */
    bool left_by_test;
    bool is_sorted; /* the next three are known */
    bool is_rebuilt;
    bool is_precious;
    bool is_clean;   /* as WORK_CLEAN */
    bool is_reflink; /* `owned` takes no room */
};

struct ledger {
    const struct spec *spec;
    const struct mounts *mounts;
    struct sorting sorting;
    uint32_t guard; /* 0 until it stands */
    struct lh_table *items;
    struct item **pending; /* those that are stale or due */
    size_t pending_count;
    size_t holds;
    int64_t bytes; /* of the owners' versions */

    struct store store;
    char *shelf;
    struct run_head head;
    int journal;
    struct text unwritten;      /* records on their way to it */
    struct error store_failure; /* the last one, or empty */
};

#define ledger_for_each(item, ledger)                                                              \
    for (struct lh_entry *item##_at = (ledger)->items->head; item##_at;                            \
         item##_at = item##_at->next)                                                              \
        for (struct item *item = lh_entry_v(item##_at); item; item = NULL)

/* Under json-c's own hash, paths that differ in a few digits would crowd together. */
struct lh_table *table_of_paths(int size, lh_entry_free_fn *release);

void ledger_init(struct ledger *ledger, const struct spec *spec, const struct mounts *mounts,
                 const struct run_head *head);
void ledger_free(struct ledger *ledger);

/* NULL if there is none. */
struct item *ledger_find(const struct ledger *ledger, const char *path);
struct item *ledger_get(struct ledger *ledger, const char *path);
/* The item of the directory around it, or NULL at the root. */
struct item *ledger_parent(struct ledger *ledger, const struct item *item);
/* Whether this job brought the name into being, whoever has written the file since. */
bool ledger_job_made(struct ledger *ledger, const struct item *item);
void ledger_list_pending(struct ledger *ledger, struct item *item);
/* Takes those off the list that wait for nothing, and forgets those that were never more. */
void ledger_tidy(struct ledger *ledger);
/* Whether it is part of a repository inside the tree, and not of someone's own work. */
bool item_is_quiet(const struct item *item);
bool item_is_history(const struct item *item);

/* Makes the store and the journal, which are left unmade until there is something to keep. */
MUST_CHECK int ledger_open_store(struct ledger *ledger);
void ledger_record(struct ledger *ledger, enum record_type type, const struct item *item,
                   const struct version *version);
MUST_CHECK int ledger_flush(struct ledger *ledger);
