#include "events/report.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "events/jsonl.h"

int report_open(struct report *report, const char *path, struct error *error)
{
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC;
    int fd = open(path, flags | O_EXCL, 0666);
    const char *extension = strrchr(path, '.') ?: "";

    report->created = fd >= 0;
    if (fd < 0 && errno == EEXIST)
        fd = open(path, flags, 0666);
    if (fd < 0)
        return error_errno(error, "cannot write the report %s", path);
    report->path = xstrdup(path);
    report->file = must_exist(fdopen(fd, "a"));
    if (strcasecmp(extension, ".xml") == 0)
        report->write_digest = report_write_junit;
    else if (strcasecmp(extension, ".md") == 0)
        report->write_digest = report_write_markdown;
    return 0;
}

static bool is_open_as(const struct stat *file, int fd)
{
    struct stat other;

    return fstat(fd, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* A pipe has nothing to truncate, and /dev/stdout may be a log that holds the caller's output. */
static bool is_own_file(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
           (fd <= STDERR_FILENO ||
            !(is_open_as(&status, STDOUT_FILENO) || is_open_as(&status, STDERR_FILENO)));
}

void report_start(struct report *report)
{
    report->started = true;
    report->is_own = report->file && is_own_file(fileno(report->file));
    if (report->is_own && ftruncate(fileno(report->file), 0) < 0)
        report->write_errno = errno;
}

static void flush(struct report *report)
{
    if ((fflush(report->file) != 0 || ferror(report->file)) && !report->write_errno)
        report->write_errno = errno ? errno : EIO;
    report->size = lseek(fileno(report->file), 0, SEEK_END);
}

static void check_size(struct report *report)
{
    report->was_changed |=
        report->is_own && lseek(fileno(report->file), 0, SEEK_END) != report->size;
}

/* What the job has done to the file, or NULL. */
static const char *fate_of(const struct report *report)
{
    struct stat status;

    if (stat(report->path, &status) < 0)
        return errno == ENOENT ? "removed" : NULL;
    if (report->is_own && !is_open_as(&status, fileno(report->file)))
        return "replaced";
    return report->was_changed ? "overwritten" : NULL;
}

void report_add(struct report *report, json_object *event)
{
    if (!report->file)
        return;
    if (report->write_digest) {
        digest_add(&report->digest, event);
        return;
    }
    check_size(report);
    jsonl_print(report->file, event);
    flush(report);
}

int report_finish(struct report *report, const struct summary *summary, struct error *error)
{
    if (!report->file)
        return 0;
    if (report->write_digest) {
        report_start(report);
        report->write_digest(report->file, &report->digest, summary);
    } else {
        check_size(report);
    }
    flush(report);
    if (report->write_errno)
        return error_set(error, report->write_errno, "cannot write the report %s: %s", report->path,
                         strerror(report->write_errno));

    const char *fate = fate_of(report);

    if (fate)
        return error_set(error, ENOENT,
                         "the report %s was %s while the job ran, and lacks its events.\n  Put it "
                         "where the job neither writes nor cleans up.",
                         report->path, fate);
    return 0;
}

void report_free(struct report *report)
{
    if (report->created && !report->started)
        unlink(report->path);
    cleanup_fclose(&report->file);
    free(report->path);
    digest_free(&report->digest);
}
