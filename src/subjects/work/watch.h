/* Learns of changes in some directories, through inotify. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct watch {
    int fd;
    struct lh_table *directories; /* their paths, by the number of the watch */
    int failure;                  /* why some directory has no watch, or 0 */
};

typedef void watch_handler(void *context, const char *path, uint32_t mask);

struct watch watch_open(void);
void watch_close(struct watch *watch);
void watch_add(struct watch *watch, const char *directory);
/* Ends the watches at and below a directory. */
void watch_drop(struct watch *watch, const char *directory);
/* Passes on each event that waits. Returns false if some were lost. */
bool watch_read(struct watch *watch, watch_handler *handle, void *context);
