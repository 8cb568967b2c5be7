#include "kernel/tentative.h"

#include <bpf/bpf.h>

#include "base/clock.h"

#define POLL_US 2000

bool tentative_is_retracted(const struct enforcer *enforcer, const struct lg_event *event)
{
    struct lg_mark_key key = {event->guard, LG_MARK_RETRACTED, event->number};

    for (bool is_open = event->flags & LG_TENTATIVE; is_open; usleep(is_open * POLL_US)) {
        is_open = clock_ns(CLOCK_BOOTTIME) <= (int64_t)(event->boot_time + LG_TENTATIVE_NS);
        if (bpf_map_delete_elem(enforcer->maps[ENFORCER_MARKS], &key) == 0)
            return true;
    }
    return false;
}
