#include "events/readers.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/alloc.h"
#include "base/file.h"
#include "events/acl.h"

#define SHARED_DIRECTORY_MODE 0755

/* Others may list the directory only while they have something to read there. */
static void close_directory_if_unshared(void)
{
    AUTO_CLOSE int directory = log_open_directory(&(struct error){0});
    AUTO_STRLIST struct strlist files = {0};
    struct stat status;

    if (fstat(directory, &status) < 0 || (status.st_mode & 07777) != SHARED_DIRECTORY_MODE ||
        file_list(LOG_DIRECTORY, &files) < 0)
        return;
    strlist_for_each(file, &files) {
        AUTO_FREE char *path = path_join(LOG_DIRECTORY, file);

        if (lgetxattr(path, ACL_ATTRIBUTE, NULL, 0) > 0)
            return;
    }
    fchmod(directory, 0700);
}

/* Until now the directory alone may have kept others out, as of a log restored from a backup. */
static void open_directory_to_readers(void)
{
    AUTO_CLOSE int directory = log_open_directory(&(struct error){0});
    AUTO_STRLIST struct strlist files = {0};
    struct stat status;

    if (fstat(directory, &status) < 0 || (status.st_mode & 07777) == SHARED_DIRECTORY_MODE ||
        file_list(LOG_DIRECTORY, &files) < 0)
        return;
    strlist_for_each(name, &files) {
        AUTO_CLOSE int file =
            openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

        if (fstat(file, &status) == 0 && !acl_reader(file) && status.st_mode & ~S_IFMT & ~S_IRWXU &&
            fchmod(file, status.st_mode & S_IRWXU) < 0)
            return;
    }
    fchmod(directory, SHARED_DIRECTORY_MODE);
}

static void part_from_other_reader(const char *name, int64_t reader)
{
    AUTO_CLOSE int log = log_open(name, 0, O_RDONLY, &(struct error){0});

    if (log < 0 || acl_reader(log) == (reader > 0 ? reader : 0))
        return;
    /* Even an empty one cannot change hands, since its reader may hold it open. */
    if (lseek(log, 0, SEEK_END) == 0)
        log_retire(name, true, 0);
    else
        log_rotate(name);
}

void readers_admit(int log, int64_t reader)
{
    if (acl_admit(log, reader))
        open_directory_to_readers();
}

int readers_start_log(const char *name, int64_t reader, struct log_position *start,
                      struct error *error)
{
    part_from_other_reader(name, reader);

    int r = log_start(name, start, error);
    AUTO_CLOSE int log = r < 0 ? -1 : log_open(name, 0, O_RDONLY, &(struct error){0});

    if (reader > 0)
        readers_admit(log, reader);
    else
        close_directory_if_unshared();
    return r;
}

int readers_check_name(const char *name, int64_t reader, struct error *error)
{
    for (int generation = 0; generation < LOG_GENERATIONS; generation++) {
        AUTO_CLOSE int log = log_open(name, generation, O_RDONLY, &(struct error){0});

        if (log >= 0 && acl_reader(log) != reader)
            return error_set(error, EACCES,
                             "the log named %s is not yours to read.\n  Choose another name. If "
                             "that is no help, %s has no ACLs, and `run` needs sudo.",
                             name, LOG_DIRECTORY);
    }
    return 0;
}

bool readers_include_us(const char *name)
{
    for (int generation = 0; generation < LOG_GENERATIONS; generation++) {
        AUTO_CLOSE int log = log_open(name, generation, O_RDONLY, &(struct error){0});

        if (log >= 0)
            return true;
    }
    return false;
}
