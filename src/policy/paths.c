#include "policy/paths.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"

/* ".." leads out of where a symlink points, as it does for the kernel. */
static char *normal_path(const char *absolute)
{
    AUTO_FREE char *copy = xstrdup(absolute);
    char *path = xstrdup("/"), *target;
    struct stat status;

    for (char *rest = copy, *name; (name = strsep(&rest, "/"));) {
        bool goes_up = same_string(name, "..");

        if (goes_up && lstat(path, &status) == 0 && S_ISLNK(status.st_mode) &&
            (target = realpath(path, NULL)))
            replace_string(&path, target);
        if (*name && !same_string(name, "."))
            replace_string(&path, goes_up ? path_parent(path) : path_join(path, name));
    }
    return path;
}

int policy_path(const char *path, const char *dir, const char *home, char **absolute,
                struct error *error)
{
    if (!*path)
        return error_set(error, EINVAL, "a path is empty");
    if (path[0] == '~' && path[1] && path[1] != '/')
        return error_set(error, EINVAL, "%.200s: \"~\" stands only for the caller's home", path);
    if (path[0] == '~' && (!home || home[0] != '/'))
        return error_set(error, EINVAL, "%.200s: the home directory is not known; set HOME", path);
    if (path[0] == '~' || path[0] == '/')
        dir = *path++ == '~' ? home : "/";

    AUTO_FREE char *joined = dir ? xstrdup(dir) : getcwd(NULL, 0);

    if (!joined)
        return error_errno(error, "cannot find the current directory");
    replace_string(&joined, path_join(joined, path));
    if (strlen(joined) >= PATH_MAX)
        return error_set(error, ENAMETOOLONG, "a path is longer than the limit of %d bytes",
                         PATH_MAX - 1);
    *absolute = normal_path(joined);
    return 0;
}

char *policy_expand(const char *path, uid_t uid)
{
    const char *at = strstr(path, "${UID}");
    AUTO_FREE char *text =
        at ? xasprintf("%.*s%u%s", (int)(at - path), path, uid, at + strlen("${UID}"))
           : xstrdup(path);
    char *end = strchr(text, '}');

    if (!starts_with(text, "${") || !end)
        return TAKE(text);
    *end = '\0';

    char *otherwise = strstr(text, ":-");

    if (otherwise)
        *otherwise = '\0';

    const char *value = getenv(text + strlen("${"));

    /* A relative value counts as none, as the XDG specification has it. */
    if (!value || *value != '/')
        value = otherwise ? otherwise + strlen(":-") : NULL;
    return value ? xasprintf("%s%s", value, end + 1) : NULL;
}

int policy_current_directory(char **dir, struct error *error)
{
    static const char mark[] = " (deleted)";
    char former[PATH_MAX + sizeof(mark)] = "";

    *dir = getcwd(NULL, 0);
    if (*dir)
        return 0;
    if (errno != ENOENT || readlink("/proc/self/cwd", former, sizeof(former) - 1) < 0 ||
        *former != '/' || !ends_with(former, mark))
        return error_errno(error, "cannot find the current directory");
    for (*dir = xstrndup(former, strlen(former) - strlen(mark));
         access(*dir, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR);)
        replace_string(dir, path_parent(*dir));
    return 0;
}

/* Returns 1 or 0, or a failure if there is no telling. */
static int holds(const char *dir, const char *name, struct error *error)
{
    AUTO_FREE char *path = path_join(dir, name);
    struct stat status;

    if (lstat(path, &status) == 0)
        return true;
    return errno == ENOENT || errno == ENOTDIR ? 0 : error_errno(error, "cannot look for %s", path);
}

int policy_checkout_root(const char *dir, char **root, struct error *error)
{
    AUTO_FREE char *at = realpath(dir, NULL);
    int found;

    *root = NULL;
    if (!at)
        return errno == ENOENT || errno == ENOTDIR ? 0 : error_errno(error, "cannot find %s", dir);
    for (; (found = holds(at, ".git", error)) == 0; replace_string(&at, path_parent(at)))
        if (same_string(at, "/"))
            return 0;
    if (found < 0)
        return found;
    *root = TAKE(at);
    return 0;
}

int policy_discover(char **file, struct error *error)
{
    AUTO_FREE char *dir = NULL;
    AUTO_FREE char *root = NULL;
    int r = policy_current_directory(&dir, error);

    *file = NULL;
    if (r == 0)
        r = policy_checkout_root(dir, &root, error);
    for (; r == 0 && (r = holds(dir, POLICY_FILE, error)) == 0;
         replace_string(&dir, path_parent(dir))) {
        if (holds(dir, ".liveguard.yml", error) > 0)
            return error_set(error, EINVAL,
                             "%s/.liveguard.yml would be ignored; rename it to " POLICY_FILE, dir);
        if (!root || same_string(dir, root) || same_string(dir, "/"))
            return 0;
    }
    if (r > 0)
        *file = path_join(dir, POLICY_FILE);
    /* As after `sudo -u USER` in root's home, which is no reason not to run. */
    if (r == -EACCES)
        notice("no policy file is read: %s", error->text);
    return r > 0 || r == -EACCES ? 0 : r;
}
