#include "kernel/idle.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "kernel/pins.h"
#include "kernel/roster.h"

#define PREFIX "liveguard-idle-"

/* Where the file system was mounted with its default mode, anyone can make a directory there. */
static bool is_roots(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == 0;
}

/* As pins.h takes a build. */
static struct strlist list_idle(void)
{
    AUTO_STRLIST struct strlist names = {0};
    struct strlist idle = {0};

    if (file_list(PINS_MOUNT, &names) < 0)
        return idle;
    strlist_for_each(name, &names) {
        AUTO_FREE char *path = path_join(PINS_MOUNT, name);

        if (starts_with(name, PREFIX) && is_roots(path))
            strlist_push(&idle, path_join("..", name));
    }
    return idle;
}

static void remove_all(void)
{
    AUTO_STRLIST struct strlist idle = list_idle();

    strlist_for_each(build, &idle)
        pins_remove(build);
}

void idle_enter(const char *build)
{
    AUTO_FREE char *busy = path_join(PINS_ROOT, build);
    AUTO_FREE char *idle = xasprintf(PINS_MOUNT "/" PREFIX "%s", build);
    struct error error;

    remove_all();
    if (roster_check(build, &error) < 0 || !pins_detach(build) || roster_renew(build, &error) < 0 ||
        renameat2(AT_FDCWD, busy, AT_FDCWD, idle, RENAME_NOREPLACE) < 0)
        pins_remove(build);
}

bool idle_leave(const char *build)
{
    AUTO_FREE char *busy = path_join(PINS_ROOT, build);
    AUTO_FREE char *idle = xasprintf(PINS_MOUNT "/" PREFIX "%s", build);

    if (!is_roots(idle) || rename(idle, busy) < 0)
        return false;
    if (roster_check(build, &(struct error){0}) == 0)
        return true;
    pins_remove(build);
    return false;
}

int idle_unload(struct error *error)
{
    AUTO_STRLIST struct strlist idle = list_idle();
    int lock = idle.count ? pins_lock(true, error) : -1;

    if (lock < 0)
        return idle.count ? lock : 0;
    remove_all();
    pins_unlock(&lock);
    return 0;
}
