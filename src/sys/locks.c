#include "sys/locks.h"

#include <string.h>

#include "base/file.h"
#include "sys/process.h"

#define LOOK_INTERVAL_MS 2000

/* In /proc/locks, a holder's line is followed by one with an arrow for each of its waiters. */
static pid_t holder_before(pid_t waiter)
{
    AUTO_TEXT struct text lines = {0};
    pid_t holder = 0;

    if (file_read("/proc/locks", SIZE_MAX, &lines) < 0)
        return 0;
    for (char *rest = lines.data, *line; (line = strsep(&rest, "\n"));) {
        const char *owner = strstr(line, " WRITE ");
        pid_t pid = owner ? (pid_t)strtol(owner + strlen(" WRITE "), NULL, 10) : 0;

        if (!strstr(line, "->"))
            holder = pid;
        else if (pid == waiter)
            return holder;
    }
    return 0;
}

static void look(struct lock_watch *watch)
{
    pid_t holder = holder_before(watch->waiter);

    if (holder > 0 && holder == watch->holder) {
        AUTO_FREE char *name = process_name(holder);
        AUTO_FREE char *state = process_status(holder, "State");

        notice("waiting for the lock, which PID %d (%s) holds; its state is %s", holder,
               *name ? name : "gone; a child has the lock", *state ? state : "unknown");
        watch->told = true;
    }
    watch->holder = holder;
}

void lock_watch_poll(struct lock_watch *watch, struct pollfd *fds, nfds_t count)
{
    while (TEMP_FAILURE_RETRY(
               poll(fds, count, watch->waiter && !watch->told ? LOOK_INTERVAL_MS : -1)) == 0)
        look(watch);
}
