#include "sys/memory.h"

#include <fcntl.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "sys/cgroup.h"

static bool hands_down_memory(const char *cgroup)
{
    AUTO_FREE char *directory = cgroup_path(cgroup);
    AUTO_FREE char *path = path_join(directory, "cgroup.subtree_control");
    AUTO_TEXT struct text controllers = {0};

    return file_read(path, SIZE_MAX, &controllers) == 0 && strstr(controllers.data, "memory");
}

int memory_find_parent(const char *cgroup, uid_t member, char **parent, struct error *error)
{
    AUTO_FREE char *at = xstrdup(cgroup);

    while (!same_string(at, "/") && !hands_down_memory(at))
        replace_string(&at, path_parent(at));

    AUTO_FREE char *slice = xasprintf("/user.slice/user-%u.slice", member);

    if (member && !path_within(at, slice))
        return error_set(
            error, EPERM,
            "memory-max would take the job out of its cgroup's limits, which the service "
            "does only within %s.\n  Leave it out, or use sudo.",
            slice);
    if (!hands_down_memory(at)) {
        AUTO_CLOSE int root = cgroup_open("/", error);
        int r = root < 0 ? root : file_write_at(root, "cgroup.subtree_control", "+memory");

        if (r < 0)
            return error_set(error, r,
                             "cannot enforce: cgroup v2 offers no memory controller here (%s).\n  "
                             "Enable it, or leave memory-max out.",
                             strerror(-r));
    }
    *parent = TAKE(at);
    return 0;
}

/* 0 stands for none. */
static int64_t lowest_limit(const char *file, int64_t limit, const char *from, const char *parent)
{
    AUTO_FREE char *at = xstrdup(from);

    for (char *slash; strlen(at) > strlen(parent) && (slash = strrchr(at, '/')); *slash = '\0') {
        AUTO_CLOSE int directory = cgroup_open(at, &(struct error){0});
        int64_t theirs = cgroup_number(directory, file, "");

        if (theirs && (!limit || theirs < limit))
            limit = theirs;
    }
    return limit;
}

static int set_limit(int directory, const char *file, int64_t limit, struct error *error)
{
    AUTO_FREE char *text = xasprintf("%lld", (long long)limit);
    int r = file_write_at(directory, file, text);

    return r < 0 ? error_set(error, r, "cannot set the job's %s: %s", file, strerror(-r)) : 0;
}

int memory_cap(int directory, int64_t bytes, const char *from, const char *parent,
               struct error *error)
{
    int64_t pids = lowest_limit("pids.max", 0, from, parent);
    int r =
        set_limit(directory, "memory.max", lowest_limit("memory.max", bytes, from, parent), error);

    /* Or the job would go on into swap, and slow the machine down instead. */
    if (r == 0 && faccessat(directory, "memory.swap.max", F_OK, 0) == 0)
        r = set_limit(directory, "memory.swap.max", 0, error);
    return r < 0 || !pids ? r : set_limit(directory, "pids.max", pids, error);
}
