#include "events/log.h"

#include <fcntl.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "events/acl.h"
#include "kernel/record.h"

#define SUFFIX ".jsonl"

static char *file_name(const char *name, int generation)
{
    return generation ? xasprintf("%s" SUFFIX ".%d", name, generation)
                      : xasprintf("%s" SUFFIX, name);
}

static int log_failure(struct error *error, const char *what, const char *file)
{
    return error_set(error, errno, "%s %s/%s: %s%s", what, LOG_DIRECTORY, file, strerror(errno),
                     errno == EROFS ? ".\n  Every guard keeps a log there. Make it writable, or "
                                      "mount a tmpfs on it."
                                    : "");
}

int log_open_directory(struct error *error)
{
    int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    AUTO_CLOSE int directory = open(LOG_DIRECTORY, flags);
    struct stat status;

    if (directory < 0 && errno == ENOENT) {
        if (mkdir(LOG_DIRECTORY, 0700) < 0 && errno != EEXIST)
            return log_failure(error, "cannot create", "");
        directory = open(LOG_DIRECTORY, flags);
    }
    if (directory < 0 && (errno == ENOTDIR || errno == ELOOP))
        return error_set(error, errno, "%s must be a directory, and not a symlink", LOG_DIRECTORY);
    if (directory < 0 || fstat(directory, &status) < 0)
        return log_failure(error, "cannot open", "");
    if (status.st_uid != 0)
        return error_set(error, EPERM, "%s must belong to root", LOG_DIRECTORY);
    if (status.st_mode & (S_IWGRP | S_IWOTH))
        fchmod(directory, 0700);
    return take_fd(&directory);
}

int log_open(const char *name, int generation, int flags, struct error *error)
{
    AUTO_CLOSE int directory = log_open_directory(error);
    AUTO_FREE char *file = file_name(name, generation);
    struct stat status;

    if (directory < 0)
        return directory;

    AUTO_CLOSE int fd = openat(directory, file, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);

    if (fd < 0 && errno == ELOOP)
        return error_set(error, ELOOP, "%s/%s is a symlink; remove it", LOG_DIRECTORY, file);
    if (fd < 0 || fstat(fd, &status) < 0)
        return log_failure(error, "cannot open", file);
    if (!S_ISREG(status.st_mode) || status.st_uid != 0 || status.st_nlink > 1)
        return error_set(error, EPERM, "%s/%s is not a plain file of root's own; remove it",
                         LOG_DIRECTORY, file);
    if (flags & O_CREAT && (status.st_mode & 0777) != acl_mode(fd))
        fchmod(fd, acl_mode(fd));
    return take_fd(&fd);
}

uint64_t log_identity(int fd)
{
    struct statx status = {0};

    statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status);
    return lg_name_step(status.stx_ino, status.stx_btime.tv_sec << 30 | status.stx_btime.tv_nsec) |
           1;
}

int log_start(const char *name, struct log_position *start, struct error *error)
{
    AUTO_CLOSE int fd = log_open(name, 0, O_RDWR | O_CREAT | O_APPEND, error);
    char last = '\n';

    *start = (struct log_position){0};
    /* A full disk is no reason to leave a job unguarded. */
    if (fd < 0)
        return fd == -ENOSPC || fd == -EDQUOT ? 0 : fd;
    /* Also for a name that has a log already: the Go package keys the test cache on this time. */
    utimensat(AT_FDCWD, LOG_DIRECTORY, NULL, 0);

    off_t size = lseek(fd, 0, SEEK_END);

    /* A power cut can leave half a line, which must not spoil the next one. */
    if (size > 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n')
        size += file_write_all(fd, "\n", 1) == 0;
    *start = (struct log_position){log_identity(fd), size};
    return 0;
}

void log_rotate(const char *name)
{
    AUTO_CLOSE int directory = log_open_directory(&(struct error){0});

    for (int generation = LOG_GENERATIONS - 1; directory >= 0 && generation > 0; generation--) {
        AUTO_FREE char *from = file_name(name, generation - 1);
        AUTO_FREE char *to = file_name(name, generation);

        renameat(directory, from, directory, to);
    }
}

struct old_file {
    const char *name;
    struct stat status;
};

static int newest_first(const void *a, const void *b)
{
    const struct old_file *left = a, *right = b;

    return (left->status.st_mtime < right->status.st_mtime) -
           (left->status.st_mtime > right->status.st_mtime);
}

static bool is_read_by(int directory, const char *name, int64_t reader)
{
    AUTO_CLOSE int log = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    return acl_reader(log) == reader;
}

/* A member's logs displace only each other. */
static void prune_ended(int directory, int64_t member)
{
    size_t shares = member ? LOG_MEMBER_SHARES : 1;
    AUTO_STRLIST struct strlist names = {0};
    AUTO_FREE struct old_file *files = NULL;
    size_t count = 0, empty = 0, filled = 0;
    long long total = 0;

    if (file_list(LOG_DIRECTORY, &names) < 0)
        return;
    strlist_for_each(name, &names) {
        AUTO_FREE char *guard = xstrndup(name, strcspn(name, "."));
        struct old_file file = {.name = name};

        if (starts_with(name + strlen(guard), SUFFIX) &&
            (!member || is_read_by(directory, name, member)) && !record_exists(guard) &&
            fstatat(directory, name, &file.status, AT_SYMLINK_NOFOLLOW) == 0)
            *ARRAY_PUSH(files, count) = file;
    }
    if (count)
        qsort(files, count, sizeof(*files), newest_first);
    for (size_t i = 0; i < count; i++) {
        total += files[i].status.st_blocks * 512;

        bool is_surplus = files[i].status.st_size == 0
                              ? ++empty > LOG_DIRECTORY_EMPTY_FILES / shares
                              : ++filled > LOG_DIRECTORY_FILES / shares ||
                                    total > LOG_DIRECTORY_BYTES / (long long)shares;

        if (is_surplus)
            unlinkat(directory, files[i].name, 0);
    }
}

void log_retire(const char *name, bool remove_if_empty, int64_t member)
{
    AUTO_CLOSE int directory = log_open_directory(&(struct error){0});
    AUTO_FREE char *file = file_name(name, 0);
    struct stat status;

    if (directory < 0 || fstatat(directory, file, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    utimensat(directory, file, NULL, AT_SYMLINK_NOFOLLOW);
    if (status.st_size == 0 && remove_if_empty)
        unlinkat(directory, file, 0);
    else
        prune_ended(directory, member);
}

int log_list(struct strlist *names, struct error *error)
{
    AUTO_STRLIST struct strlist files = {0};
    int r = file_list(LOG_DIRECTORY, &files);

    if (r < 0)
        return error_set(error, r, "cannot list %s: %s", LOG_DIRECTORY, strerror(-r));
    strlist_for_each(file, &files) {
        AUTO_FREE char *name = xstrndup(file, strcspn(file, "."));

        if (starts_with(file + strlen(name), SUFFIX) &&
            (!names->count || !same_string(names->items[names->count - 1], name)))
            strlist_add(names, name);
    }
    return 0;
}

int log_newest(char **name, struct error *error)
{
    AUTO_STRLIST struct strlist names = {0};
    int64_t newest = 0;
    int r = log_list(&names, error);

    strlist_for_each(guard, &names) {
        AUTO_FREE char *path = xasprintf(LOG_DIRECTORY "/%s" SUFFIX, guard);
        struct stat status;

        if (access(path, R_OK) < 0 || lstat(path, &status) < 0 || status.st_size == 0 ||
            status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec < newest)
            continue;
        newest = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
        replace_string(name, xstrdup(guard));
    }
    return r;
}

int log_watch(void)
{
    AUTO_CLOSE int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    uint32_t changes = IN_MODIFY | IN_ATTRIB | IN_CREATE;

    return watch < 0 || inotify_add_watch(watch, LOG_DIRECTORY, changes) < 0 ? -1 : take_fd(&watch);
}

void log_watch_clear(int watch)
{
    char changes[16384];

    while (watch >= 0 && read(watch, changes, sizeof(changes)) == sizeof(changes))
        continue;
}
