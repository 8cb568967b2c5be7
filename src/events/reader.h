/* Follows one guard's log across rotations. It needs no lock, and keeps no file open. */
#pragma once

#include "base/text.h"
#include "events/log.h"

struct log_reader {
    char *name;
    struct log_position position; /* of the end of `lines` */
    struct text lines;
    size_t next;
    uint64_t cgroup; /* if not 0, it also gives that guard's events of unlogged.h */
    uint64_t unlogged_offset;
    int64_t member; /* if not 0, it leaves out the files that this user could not read */
};

#define AUTO_LOG_READER CLEANUP(log_reader_free)

struct log_reader log_reader_at(const char *name, struct log_position position);
void log_reader_free(struct log_reader *reader);

/* The next whole line without its newline, valid until the next call. NULL if there is none yet. */
const char *log_reader_next(struct log_reader *reader);
