#include "sys/cgroup.h"

#include <fcntl.h>
#include <ftw.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/alloc.h"
#include "base/file.h"
#include "liveguard.h"
#include "sys/process.h"

#define FILEID_KERNFS 0xfe
#define SMALL_FILE 65536

const char *cgroup_mount(void)
{
    static const char *const places[] = {"/sys/fs/cgroup", "/sys/fs/cgroup/unified"};
    struct statfs status;

    for (size_t i = 0; i < ARRAY_SIZE(places); i++)
        if (statfs(places[i], &status) == 0 && status.f_type == CGROUP2_SUPER_MAGIC)
            return places[i];
    return NULL;
}

char *cgroup_path(const char *cgroup)
{
    const char *mount = cgroup_mount();

    return path_join(mount ? mount : "/sys/fs/cgroup", cgroup);
}

char *cgroup_of(pid_t pid)
{
    AUTO_TEXT struct text lines = {0};

    process_read(pid, "cgroup", &lines);
    for (char *rest = lines.data, *line; (line = strsep(&rest, "\n"));)
        if (starts_with(line, "0::"))
            return xstrdup(line + strlen("0::"));
    return NULL;
}

/* Where both sudos can be installed, each also has a name of its own. */
static bool is_sudo(pid_t pid)
{
    AUTO_FREE char *name = process_name(pid);

    return word_in(name, "sudo sudo-rs sudo.ws doas");
}

/* PAM may have moved sudo, and us with it, into a session of its own. */
static pid_t caller_of_sudo(void)
{
    pid_t pid = getppid();

    if (!is_sudo(pid))
        return getpid();
    while (is_sudo(pid))
        pid = process_parent(pid);
    return pid;
}

int cgroup_resolve(const char *argument, char **cgroup, struct error *error)
{
    AUTO_FREE char *mount = cgroup_path("");

    if (same_string(argument, "self")) {
        *cgroup = cgroup_of(caller_of_sudo());
        return *cgroup ? 0 : error_set(error, ESRCH, "cannot tell which cgroup the caller is in");
    }
    if (starts_with(argument, "0::"))
        argument += strlen("0::");

    AUTO_FREE char *direct = realpath(argument, NULL);
    AUTO_FREE char *named =
        path_within(argument, mount) ? xstrdup(argument) : cgroup_path(argument);
    AUTO_FREE char *resolved = realpath(named, NULL);
    const char *path = direct && path_within(direct, mount) ? direct : resolved ? resolved : named;

    if (!path_within(path, mount))
        return error_set(error, EINVAL, "%s is not under %s", argument, mount);
    *cgroup = path_join("/", path + strlen(mount));
    /* A cgroup that is gone has no real path, and `detach` must still find its guard. */
    for (size_t length = strlen(*cgroup); length > 1 && (*cgroup)[length - 1] == '/'; length--)
        (*cgroup)[length - 1] = '\0';
    return 0;
}

int cgroup_open(const char *cgroup, struct error *error)
{
    AUTO_FREE char *path = cgroup_path(cgroup);
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    return directory < 0 ? error_errno(error, "cannot open the cgroup %s", path) : directory;
}

int cgroup_open_id(uint64_t id)
{
    AUTO_FREE struct file_handle *handle = xcalloc(1, sizeof(*handle) + sizeof(id));
    AUTO_CLOSE int mount = cgroup_open("/", &(struct error){0});

    if (mount < 0)
        return mount;
    handle->handle_bytes = sizeof(id);
    handle->handle_type = FILEID_KERNFS;
    memcpy(handle->f_handle, &id, sizeof(id));

    int directory = open_by_handle_at(mount, handle, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    return directory < 0 ? -errno : directory;
}

uint64_t cgroup_id(int directory)
{
    struct stat status;

    return fstat(directory, &status) == 0 ? status.st_ino : 0;
}

bool cgroup_is_root(int directory)
{
    return faccessat(directory, "cgroup.events", F_OK, 0) < 0;
}

static char *read_control(int directory, const char *name)
{
    AUTO_CLOSE int file = openat(directory, name, O_RDONLY | O_CLOEXEC);
    AUTO_TEXT struct text content = {0};

    return file < 0 || file_read_fd(file, SMALL_FILE, &content) < 0 ? NULL : text_take(&content);
}

int64_t cgroup_number(int directory, const char *file, const char *key)
{
    AUTO_FREE char *lines = read_control(directory, file);

    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        if (starts_with(line, key) && (!*key || line[strlen(key)] == ' '))
            return strtoll(line + strlen(key), NULL, 10);
    return 0;
}

bool cgroup_populated(int directory)
{
    return cgroup_number(directory, "cgroup.events", "populated");
}

int cgroup_blame_memory(struct error *error, int code)
{
    AUTO_FREE char *cgroup = cgroup_of(getpid());

    for (char *slash; cgroup && (slash = strrchr(cgroup, '/')); *slash = '\0') {
        AUTO_FREE char *path = cgroup_path(cgroup);
        AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        int64_t limit = cgroup_number(directory, "memory.max", "");

        if (limit &&
            cgroup_number(directory, "memory.events.local", code == -ENOMEM ? "max" : "oom"))
            return error_set(error, ENOMEM,
                             "cannot enforce: out of memory, since %s/memory.max is %lld MiB.\n  "
                             "Raise it: the first guard needs about 64 MiB to start.",
                             path, (long long)limit >> 20);
    }
    return code;
}

int cgroup_create(const char *cgroup, struct error *error)
{
    AUTO_FREE char *path = cgroup_path(cgroup);

    if (mkdir(path, 0755) < 0)
        return error_set(error, errno,
                         "cannot enforce: cannot create the cgroup %s: %s.\n  In a container, run "
                         "the guard on its host. Elsewhere, see the parent's cgroup.max.* files.",
                         path, strerror(errno));

    AUTO_CLOSE int directory = cgroup_open(cgroup, error);

    /* Whatever the umask: runtimes read their limits here. */
    if (directory >= 0)
        fchmod(directory, 0755);
    return take_fd(&directory);
}

int cgroup_hand_over(int directory, uid_t uid, gid_t gid, struct error *error)
{
    static const char *const delegated[] = {".", "cgroup.procs", "cgroup.threads",
                                            "cgroup.subtree_control"};

    array_for_each(name, delegated, ARRAY_SIZE(delegated))
        if (fchownat(directory, *name, uid, gid, 0) < 0)
            return error_errno(error, "cannot hand the job's cgroup to its user");
    return 0;
}

static int remove_directory(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)walk;
    if (type == FTW_DP)
        rmdir(path);
    return 0;
}

void cgroup_remove(const char *cgroup)
{
    AUTO_FREE char *path = cgroup_path(cgroup);

    /* Never the root, whatever a damaged record says. */
    if (strlen(cgroup) > 1 && rmdir(path) < 0 && errno == EBUSY)
        nftw(path, remove_directory, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void cgroup_list(const char *cgroup, struct strlist *cgroups)
{
    AUTO_FREE char *path = cgroup_path(cgroup);
    AUTO_CLOSEDIR DIR *directory = opendir(path);

    if (!directory || (!cgroup_is_root(dirfd(directory)) && !cgroup_populated(dirfd(directory))))
        return;
    strlist_add(cgroups, cgroup);
    for (struct dirent *entry; (entry = readdir(directory));)
        if (entry->d_type == DT_DIR && entry->d_name[strspn(entry->d_name, ".")]) {
            AUTO_FREE char *child = path_join(cgroup, entry->d_name);

            cgroup_list(child, cgroups);
        }
}

void cgroup_leave_callers(void)
{
    AUTO_CLOSE int root = cgroup_open("/", &(struct error){0});

    if (liveguard_state() == LIVEGUARD_NONE && file_write_at(root, "cgroup.procs", "0") < 0)
        errno = 0;
}
