/* The log files: NAME.jsonl, and its older generations NAME.jsonl.1 and up. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"
#include "sys/own_files.h"

#define LOG_ROTATE_BYTES (16 << 20)
#define LOG_GENERATIONS 4
/* What is kept of guards that have ended. Empty logs count apart, and so displace no events. */
#define LOG_DIRECTORY_BYTES (1LL << 30)
#define LOG_DIRECTORY_FILES 4096
#define LOG_DIRECTORY_EMPTY_FILES 256
/* A member of the service has one of so many shares of each. */
#define LOG_MEMBER_SHARES 8

/* A place in a log that survives rotation. All zero is the start of the oldest generation. */
struct log_position {
    uint64_t file;
    uint64_t offset;
};

/* Creates the directory if need be. Only root may be able to write to it. */
MUST_CHECK int log_open_directory(struct error *error);
MUST_CHECK int log_open(const char *name, int generation, int flags, struct error *error);
/* Tells files apart even when an inode number is used again. Never 0. */
uint64_t log_identity(int fd);

/* Creates a new guard's log, and tells where its events will start. */
MUST_CHECK int log_start(const char *name, struct log_position *start, struct error *error);
void log_rotate(const char *name);
/* After a guard's end: wakes its readers, and keeps the directory within bounds. */
void log_retire(const char *name, bool remove_if_empty, int64_t member);

/* The names of the guards that have a log. */
MUST_CHECK int log_list(struct strlist *names, struct error *error);
/* Replaces `name` with the log with events that we can read and that was written to last, if there
 * is one. */
MUST_CHECK int log_newest(char **name, struct error *error);
/* A descriptor that becomes readable when any log changes, or -1 if the user's quota is used up. */
int log_watch(void);
void log_watch_clear(int watch);
