#include "subjects/work/store.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "hash.h"
#include "spec/hashes.h"
#include "sys/sudo_env.h"

#define FORMAT "1\n"
#define VARIABLE "XDG_STATE_HOME"
/* A file's times come from a clock that ticks. Within one tick, a write would not show in them. */
#define TICK_NS (12 * NS_PER_MS)
/* Hashing is quick, but not for gigabytes that a reflink copies at once. */
#define HASHED_MAX (256 << 20)

char *store_locate(const struct user *user)
{
    AUTO_STRLIST struct strlist dropped = {0};
    AUTO_USER struct user caller = {0};
    bool is_caller = user_caller(&caller, &(struct error){0}) == 0 && caller.uid == user->uid;
    const char *state = is_caller ? getenv(VARIABLE) : NULL;

    if (is_caller && user->is_other)
        sudo_env_read(&dropped);
    strlist_for_each(variable, &dropped)
        if (starts_with(variable, VARIABLE "="))
            state = variable + strlen(VARIABLE "=");

    AUTO_FREE char *path = state && *state == '/' ? path_join(state, "liveguard")
                           : user_home(user) ? path_join(user_home(user), ".local/state/liveguard")
                                             : NULL;

    return path && *path == '/' ? path_future(path) : NULL;
}

struct store store_at(const char *path)
{
    return (struct store){.path = path ? xstrdup(path) : NULL, .lock = -1, .objects = -1};
}

void store_free(struct store *store)
{
    free(store->path);
    cleanup_close(&store->lock);
    cleanup_close(&store->objects);
}

int store_make_directory(const char *path)
{
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return 0;
    if (errno != ENOENT)
        return -errno;

    AUTO_FREE char *parent = path_parent(path);
    int r = store_make_directory(parent);

    return r == 0 && mkdir(path, 0700) < 0 && errno != EEXIST ? -errno : r;
}

int store_open(struct store *store, bool creates, struct error *error)
{
    if (store->objects >= 0)
        return 0;
    if (!store->path)
        return error_set(error, ENOENT, "there is no home directory for copies; set " VARIABLE);

    AUTO_FREE char *objects = path_join(store->path, "objects");
    AUTO_FREE char *format = path_join(store->path, "format");
    AUTO_TEXT struct text found = {0};
    int r = creates ? store_make_directory(store->path) : 0;

    cleanup_close(&store->lock);
    if (r == 0 && (store->lock = open(format, O_RDWR | O_CLOEXEC | creates * O_CREAT, 0600)) < 0)
        r = -errno;
    if (r == 0)
        r = file_read_fd(store->lock, BUFSIZ, &found);
    if (r == 0 && found.length && !same_string(found.data, FORMAT))
        return error_set(error, EPROTO,
                         "the copies in %s have a format that this release does not know",
                         store->path);
    if (r == 0 && !found.length)
        r = file_write_all(store->lock, FORMAT, strlen(FORMAT));
    if (r == 0)
        r = store_make_directory(objects);
    if (r == 0 && (store->objects = open(objects, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        r = -errno;
    return r < 0 ? error_set(error, r, "cannot open %s: %s", store->path, strerror(-r)) : 0;
}

char *store_shelf(const struct store *store, const char *root)
{
    return xasprintf("%s/trees/%016llx", store->path ?: "/dev/null", hash_whole_name(root));
}

void store_lock(const struct store *store)
{
    TEMP_FAILURE_RETRY(flock(store->lock, LOCK_SH));
}

void store_unlock(const struct store *store)
{
    flock(store->lock, LOCK_UN);
}

/* After a power cut, an object may have its name and nothing in it. */
bool store_has(const struct store *store, const struct version *version)
{
    AUTO_FREE char *name = version_hex(version);
    struct stat status;

    return fstatat(store->objects, name, &status, 0) == 0 && status.st_size == version->size;
}

int store_copy_content(int from, int to)
{
    ssize_t count = 0;

    if (ioctl(to, FICLONE, from) < 0)
        for (off_t at = 0; (count = sendfile(to, from, &at, INT_MAX)) > 0;)
            continue;
    return count < 0 ? -errno : 0;
}

static void await_next_tick(const char *path)
{
    struct stat status;

    if (lstat(path, &status) < 0)
        return;

    int64_t age =
        clock_ns(CLOCK_REALTIME) - status.st_ctim.tv_sec * NS_PER_SECOND - status.st_ctim.tv_nsec;

    if (age >= 0 && age < TICK_NS)
        usleep((TICK_NS - age) / 1000);
}

static int check_unchanged(const char *path, const struct version *version)
{
    struct version now;

    version_of_path(path, &now);
    return now.stamp == version->stamp ? 0 : -ESTALE;
}

static int identify(int content, const struct version *version, uint8_t id[VERSION_ID_BYTES])
{
    uint64_t words[] = {version->stamp, lg_name_step(version->size, version->look)};

    memcpy(id, words, VERSION_ID_BYTES);
    return version->size > HASHED_MAX ? 0 : version_hash(content, id);
}

static int add_object(struct store *store, int content, const char *path, bool must_clone,
                      const struct version *version)
{
    AUTO_FREE char *draft = xasprintf("draft-%d", getpid());
    AUTO_FREE char *name = version_hex(version);
    AUTO_CLOSE int object =
        openat(store->objects, draft, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    struct version copied = *version;
    int r = object < 0                            ? -errno
            : !must_clone                         ? store_copy_content(content, object)
            : ioctl(object, FICLONE, content) < 0 ? -EFBIG
                                                  : 0;

    if (r == 0)
        r = check_unchanged(path, version);
    /* A write to a mapping leaves the times as they were. */
    if (r == 0)
        r = identify(object, version, copied.id);
    if (r == 0 && !version_equals(&copied, version))
        r = -ESTALE;
    if (r == 0 && renameat(store->objects, draft, store->objects, name) < 0)
        r = -errno;
    if (r < 0)
        unlinkat(store->objects, draft, 0);
    store->added += r == 0 ? version->size : 0;
    return r;
}

static bool can_clone(const struct store *store, int content)
{
    AUTO_CLOSE int probe = openat(store->objects, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

    return ioctl(probe, FICLONE, content) == 0;
}

int store_put(struct store *store, const char *path, int64_t size_max, struct version *version)
{
    bool must_clone = version->size > size_max;
    struct version copy = *version;

    await_next_tick(path);

    AUTO_CLOSE int content = version_open_content(AT_FDCWD, path);

    if (content < 0)
        return content == -ENOENT || content == -ENOTDIR ? -ESTALE : -EACCES;
    if (must_clone && !can_clone(store, content))
        return -EFBIG;

    int r = identify(content, version, copy.id);

    if (check_unchanged(path, version) < 0)
        return -ESTALE;
    if (r < 0)
        return -EACCES;
    r = store_has(store, &copy) ? 0 : add_object(store, content, path, must_clone, &copy);
    if (r < 0)
        return r == -EACCES ? -EROFS : r;
    *version = copy;
    return must_clone;
}

int store_open_object(const struct store *store, const struct version *version)
{
    AUTO_FREE char *name = version_hex(version);
    AUTO_CLOSE int object = openat(store->objects, name, O_RDONLY | O_CLOEXEC);
    struct version found = *version;
    int r = object < 0 ? -errno : identify(object, version, found.id);

    if (r == 0 && (!store_has(store, version) || !version_equals(&found, version)))
        r = -EBADMSG;
    return r < 0 ? r : take_fd(&object);
}
