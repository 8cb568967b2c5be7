#include "subjects/containers/directory.h"

#include <sys/random.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/containers/owner.h"
#include "subjects/containers/settings.h"

#define SNAP_DATA "/var/snap/docker"
#define SNAP_USER_DATA "snap/docker/common"
#define SHARED_TEMP "/var/tmp"

/*
 * A snap or a sandbox has a /tmp of its own, and shares /var/tmp. AppArmor also keeps a snap's
 * client from every socket but the engine's and those in the snap's own directories.
 */
static char *base_for(const struct user *user)
{
    if (user_home(user) && access(SNAP_DATA, F_OK) == 0)
        return path_join(user_home(user), SNAP_USER_DATA);
    return xstrdup(access(SHARED_TEMP, W_OK) == 0 ? SHARED_TEMP : P_tmpdir);
}

int directory_choose(struct spec *spec, const struct user *user, struct error *error)
{
    AUTO_FREE char *base = base_for(user);
    AUTO_FREE char *real = path_future(base);
    unsigned long long serial;

    if (getrandom(&serial, sizeof(serial), 0) < 0)
        return error_errno(error, "cannot name a directory in %s for the relay", base);
    values_set(&spec->values, &relay_setting,
               xasprintf("%s/" OWNER_PREFIX "%016llx", real, serial));
    return 0;
}

static int make_with_parents(const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    int r = access(parent, F_OK) < 0 && errno == ENOENT ? make_with_parents(parent) : 0;

    return r == 0 && mkdir(path, 0700) < 0 ? -errno : r;
}

static bool anyone_can_reach(const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    struct stat status;

    return stat(parent, &status) == 0 && status.st_mode & S_IXOTH &&
           (same_string(parent, "/") || anyone_can_reach(parent));
}

/* The users in a cgroup are not known, so its relay admits those whom the engine admits. */
static int share(const struct spec *spec)
{
    struct stat engine;
    mode_t mode = 0700;

    if (!anyone_can_reach(TEXT_OF(spec, engine)) || stat(TEXT_OF(spec, engine), &engine) < 0)
        return 0;
    if (engine.st_mode & S_IWOTH)
        mode = 0711;
    else if (engine.st_mode & S_IWGRP && chown(TEXT_OF(spec, relay), -1, engine.st_gid) == 0)
        mode = 0710;
    return chmod(TEXT_OF(spec, relay), mode) < 0 ? -errno : 0;
}

int directory_make(const struct spec *spec)
{
    int r = make_with_parents(TEXT_OF(spec, relay));

    return r < 0 || spec->supervised ? r : share(spec);
}
