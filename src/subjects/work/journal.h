/* A list of records about one tree, to which a keeper only appends. A torn last one is not read. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "subjects/work/version.h"

enum record_type {
    RECORD_HEAD = 'H',    /* the tree's root; the guard's name, a space, the keeper's address */
    RECORD_VERSION = 'V', /* the path had this version */
    RECORD_CHANGED = 'C', /* the job has changed the path since its owner's last version */
    RECORD_GONE = 'G',    /* its owner has removed it */
    RECORD_REF = 'R',     /* a key for something in git; the command that brings it back */
    RECORD_INDEX = 'I',   /* the stamp of git's index, when it named what it overlooks */
    RECORD_OVERLOOKED = 'O',
    RECORD_END = 'E', /* each change has its record */
};

enum record_flag {
    RECORD_BY_JOB = 1 << 0,
    RECORD_LEFT_BY_TEST = 1 << 1, /* an earlier test job was the last to write it */
    RECORD_MADE = 1 << 2,         /* and that job made it, so it needs no copy */
    RECORD_QUIET = 1 << 3,        /* part of an inner repository, and wanted only if that goes */
};

struct record {
    uint8_t type;
    uint8_t flags;
    int64_t time; /* in seconds; for the head, when the journal expires */
    struct version version;
    const char *path; /* from the root */
    const char *note;
};

struct journal {
    struct record *records;
    size_t count;
    struct text bytes; /* that their strings lie in */
};

#define AUTO_JOURNAL CLEANUP(journal_free)

/* -EBADMSG unless it starts with a head. */
MUST_CHECK int journal_read(const char *file, struct journal *journal);
void journal_free(struct journal *journal);
void journal_encode(struct text *bytes, const struct record *record);
/* Whole or not at all. */
MUST_CHECK int journal_append(int file, const struct text *bytes);
MUST_CHECK int journal_replace(const char *file, const struct text *bytes);

/* The records of one path, in order. */
struct history {
    const struct record *const *records;
    size_t count;
};

struct histories {
    const struct record **sorted;
    struct history *items; /* by path, so a directory comes before what is in it */
    size_t count;
};

#define AUTO_HISTORIES CLEANUP(histories_free)

void journal_sort(const struct journal *journal, struct histories *histories);
void histories_free(struct histories *histories);
/* The owner's last version, or NULL. `is_replaced` says whether the job changed it. */
const struct record *history_owned(const struct history *history, bool *is_replaced);
