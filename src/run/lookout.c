#include "run/lookout.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <sys/inotify.h>

#include "base/alloc.h"
#include "kernel/pins.h"
#include "kernel/record.h"
#include "kernel/roster.h"

int lookout_start(struct lookout *lookout, struct guard guard, struct error *error)
{
    snprintf(lookout->build, sizeof(lookout->build), "%s", guard.enforcer->build);
    snprintf(lookout->name, sizeof(lookout->name), "%.*s", LG_NAME_MAX, guard.slot->ledger.name);
    lookout->id = guard.slot->id;
    lookout->slots = fcntl(guard.enforcer->maps[ENFORCER_GUARDS], F_DUPFD_CLOEXEC, 0);
    /* No watch reports a file system that is covered, or still mounted in another namespace. */
    lookout->mounts = (struct pollfd){open("/proc/self/mounts", O_RDONLY | O_CLOEXEC), POLLPRI, 0};
    if (lookout->slots < 0 || lookout->mounts.fd < 0)
        return error_errno(error, "the helper cannot watch the guard");
    lookout->links = pins_hold_links(lookout->build);
    return 0;
}

void lookout_stop(struct lookout *lookout)
{
    cleanup_close(&lookout->slots);
    cleanup_close(&lookout->links);
    cleanup_close(&lookout->mounts.fd);
}

void lookout_watch(struct lookout *lookout, int inotify)
{
    static const char *const folders[] = {"..", "", "guards", "links", "maps", "programs"};

    if (inotify < 0 || lookout->is_watching)
        return;
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
        AUTO_FREE char *path = pins_path(lookout->build, folders[i], "");

        if (inotify_add_watch(inotify, path, IN_DELETE | IN_MOVE | IN_MOVE_SELF) < 0)
            return;
    }
    lookout->is_watching = true;
}

static bool is_switched_on(const struct lookout *lookout)
{
    struct lg_guard slot;

    return lookout->slots >= 0 &&
           bpf_map_lookup_elem(lookout->slots, &(__u32){lg_slot_of(lookout->id)}, &slot) == 0 &&
           slot.id == lookout->id;
}

enum guard_state lookout_check(const struct lookout *lookout, struct error *cause)
{
    /* In this order, since `detach` switches a guard off before it removes any pin. */
    bool has_pins = record_check(lookout->build, lookout->name, cause) == 0 &&
                    roster_check(lookout->build, cause) == 0;
    bool is_found = has_pins || record_exists(lookout->name);

    if (is_switched_on(lookout))
        return has_pins ? GUARD_WHOLE : is_found ? GUARD_DAMAGED : GUARD_UNPINNED;
    error_set(cause, ENOENT, "%s",
              lookout->id ? "it was detached" : "it was detached, or its pins were removed");
    return GUARD_ENDED;
}
