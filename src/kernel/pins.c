#include "kernel/pins.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "kernel/release.h"
#include "layout.h"

static bool is_current_root(int fd)
{
    struct stat held, named;

    return fstat(fd, &held) == 0 && stat(PINS_ROOT, &named) == 0 && held.st_ino == named.st_ino;
}

int pins_lock(bool create, struct error *error)
{
    for (;;) {
        if (create && mkdir(PINS_ROOT, 0700) < 0 && errno != EEXIST)
            return error_errno(error, "cannot create %s", PINS_ROOT);

        AUTO_CLOSE int fd = open(PINS_ROOT, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        struct stat status;

        if (fd < 0 && errno == ENOENT && create)
            continue;
        if (fd < 0 || fstat(fd, &status) < 0)
            return error_errno(error, "cannot open %s", PINS_ROOT);
        if (status.st_uid != 0)
            return error_set(error, EPERM, "%s does not belong to root; remove it", PINS_ROOT);
        if (TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0)
            return error_errno(error, "cannot lock %s", PINS_ROOT);
        /* The holder before us may have removed it with the last guard. */
        if (is_current_root(fd))
            return take_fd(&fd);
    }
}

void pins_unlock(int *lock)
{
    if (*lock < 0)
        return;
    rmdir(PINS_ROOT);
    cleanup_close(lock);
}

int pins_create(const char *build, struct error *error)
{
    static const char *const kinds[] = {"", "maps", "programs", "links"};

    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
        AUTO_FREE char *path = pins_path(build, kinds[i], "");

        if (mkdir(path, 0700) < 0)
            return error_errno(error, "cannot create %s", path);
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    remove(path);
    return 0;
}

int pins_hold_links(const char *build)
{
    AUTO_FREE char *directory = pins_path(build, "links", "");
    AUTO_STRLIST struct strlist names = {0};
    AUTO_FREE int *links = NULL;
    size_t count = 0;

    if (file_list(directory, &names) < 0)
        return -1;
    strlist_for_each(name, &names) {
        int link = pins_open(build, "links", name);

        if (link >= 0)
            *ARRAY_PUSH(links, count) = link;
    }
    return release_hold(links, count);
}

bool pins_detach(const char *build)
{
    AUTO_FREE char *records = pins_path(build, "guards", "");
    AUTO_FREE char *links = pins_path(build, "links", "");

    /* Without this directory the rest counts as debris, whenever we are interrupted. */
    bool is_unused = rmdir(records) == 0;
    AUTO_CLOSE int holder __attribute__((unused)) = pins_hold_links(build);

    nftw(links, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    return mkdir(links, 0700) == 0 && is_unused;
}

void pins_remove(const char *build)
{
    AUTO_FREE char *root = xasprintf("%s/%s", PINS_ROOT, build);

    pins_detach(build);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

int pins_set_aside(const char *build, struct error *error)
{
    AUTO_FREE char *path = path_join(PINS_ROOT, build);
    struct stat status = {0};
    int r = stat(path, &status);
    AUTO_FREE char *aside = xasprintf("%s" PINS_ASIDE "%ju", path, (uintmax_t)status.st_ino);

    return r < 0 || rename(path, aside) < 0 ? error_errno(error, "cannot set %s aside", path) : 0;
}

char *pins_path(const char *build, const char *kind, const char *name)
{
    return xasprintf("%s/%s/%s/%s", PINS_ROOT, build, kind, name);
}

int pins_open(const char *build, const char *kind, const char *name)
{
    AUTO_FREE char *path = pins_path(build, kind, name);

    return bpf_obj_get(path);
}

int pins_store(const char *build, const char *kind, const char *name, const struct text *bytes)
{
    AUTO_FREE char *path = pins_path(build, kind, name);
    AUTO_FREE char *staged = pins_path(build, "", "staged");

    unlink(staged);

    AUTO_CLOSE int map =
        bpf_map_create(BPF_MAP_TYPE_ARRAY, "lg_record", sizeof(__u32), bytes->length, 1, NULL);

    if (map < 0 || bpf_map_update_elem(map, &(__u32){0}, bytes->data, BPF_ANY) < 0 ||
        bpf_obj_pin(map, staged) < 0 || rename(staged, path) < 0)
        return -errno;
    return 0;
}

int pins_fetch(const char *build, const char *kind, const char *name, struct text *bytes)
{
    AUTO_CLOSE int map = pins_open(build, kind, name);
    struct bpf_map_info info = {0};

    if (map < 0 || bpf_obj_get_info_by_fd(map, &info, &(__u32){sizeof(info)}) < 0)
        return -errno;
    if (info.type != BPF_MAP_TYPE_ARRAY)
        return -EINVAL;
    *bytes = (struct text){xcalloc(info.value_size + 1, 1), info.value_size, info.value_size + 1};
    return bpf_map_lookup_elem(map, &(__u32){0}, bytes->data);
}

int pins_list(const char *build, const char *kind, struct strlist *names, struct error *error)
{
    AUTO_FREE char *path = pins_path(build, kind, "");
    int r = file_list(path, names);

    if (r < 0 && r != -ENOENT && r != -ENOTDIR)
        return error_set(error, r, "cannot list %s: %s", path, strerror(-r));
    return 0;
}
