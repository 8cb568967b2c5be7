/* Tells the helper when its guard goes, and keeps the programs attached if only their pins do. */
#pragma once

#include <poll.h>

#include "kernel/enforcer.h"

enum guard_state {
    GUARD_WHOLE,
    GUARD_DAMAGED,  /* some pins are gone, but commands still find it */
    GUARD_UNPINNED, /* no command can find it, though nobody has switched it off */
    GUARD_ENDED,
};

struct lookout {
    char build[NAME_MAX + 1];
    char name[LG_NAME_MAX + 1];
    __u32 id;
    int slots;            /* the map of guards, which answers without its pin */
    int links;            /* an io_uring that holds them, or -1 */
    struct pollfd mounts; /* wakes a poll() when something is mounted or unmounted */
    bool is_watching;
};

#define LOOKOUT_NONE                                                                               \
    {                                                                                              \
        .slots = -1, .links = -1, .mounts.fd = -1                                                  \
    }

/* Needs the lock. */
MUST_CHECK int lookout_start(struct lookout *lookout, struct guard guard, struct error *error);
void lookout_stop(struct lookout *lookout);

/* Has this inotify descriptor, if there is one, report removed pins. Until then, keep checking. */
void lookout_watch(struct lookout *lookout, int inotify);
/* Needs no lock. Words the cause unless the guard is whole. One that never started has ended. */
enum guard_state lookout_check(const struct lookout *lookout, struct error *cause);
