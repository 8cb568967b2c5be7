#include "policy/paths.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"

static void replace(char **path, char *with)
{
    free(*path);
    *path = with;
}

static void go_up(char **path)
{
    struct stat status;
    char *target;

    if (lstat(*path, &status) == 0 && S_ISLNK(status.st_mode) && (target = realpath(*path, NULL)))
        replace(path, target);
    replace(path, path_parent(*path));
}

static char *normal_path(const char *absolute)
{
    AUTO_FREE char *copy = xstrdup(absolute);
    char *path = xstrdup("/");

    for (char *rest = copy, *name; (name = strsep(&rest, "/"));) {
        if (same_string(name, ".."))
            go_up(&path);
        else if (*name && !same_string(name, "."))
            replace(&path, path_join(path, name));
    }
    return path;
}

int policy_path(const char *path, const char *dir, const char *home, char **absolute,
                struct error *error)
{
    AUTO_FREE char *current = NULL;
    AUTO_FREE char *joined = NULL;

    if (!*path)
        return error_set(error, EINVAL, "a path is empty");
    if (path[0] == '~' && path[1] && path[1] != '/')
        return error_set(error, EINVAL, "%.200s: \"~\" stands only for the caller's home", path);
    if (path[0] == '~' && (!home || home[0] != '/'))
        return error_set(error, EINVAL, "%.200s: the home directory is not known; set HOME", path);
    if (path[0] == '~' || path[0] == '/')
        dir = *path++ == '~' ? home : "/";
    if (!dir)
        current = getcwd(NULL, 0);
    if (!dir && !current)
        return error_errno(error, "cannot find the current directory");
    joined = path_join(dir ? dir : current, path);
    if (strlen(joined) >= PATH_MAX)
        return error_set(error, ENAMETOOLONG, "a path is longer than the limit of %d bytes",
                         PATH_MAX - 1);
    *absolute = normal_path(joined);
    return 0;
}

static bool holds(const char *dir, const char *name)
{
    AUTO_FREE char *path = path_join(dir, name);
    struct stat status;

    return lstat(path, &status) == 0;
}

char *policy_checkout_root(const char *dir)
{
    AUTO_FREE char *at = realpath(dir, NULL);

    for (; at && !holds(at, ".git"); replace(&at, path_parent(at)))
        if (same_string(at, "/"))
            return NULL;
    return TAKE(at);
}

int policy_discover(char **file, struct error *error)
{
    AUTO_FREE char *dir = getcwd(NULL, 0);
    AUTO_FREE char *root = NULL;

    *file = NULL;
    if (!dir)
        return errno == ENOENT ? 0 : error_errno(error, "cannot find the current directory");
    root = policy_checkout_root(dir);
    for (; !holds(dir, ".liveguard.yaml"); replace(&dir, path_parent(dir))) {
        if (holds(dir, ".liveguard.yml"))
            return error_set(error, EINVAL,
                             "%s/.liveguard.yml would be ignored; rename it to .liveguard.yaml",
                             dir);
        if (!root || same_string(dir, root) || same_string(dir, "/"))
            return 0;
    }
    *file = path_join(dir, ".liveguard.yaml");
    return 0;
}
