#include "events/report.h"

#include <fcntl.h>

#include "base/alloc.h"

int report_open(struct report *report, const char *path, struct error *error)
{
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC;

    if (!path)
        return 0;

    int fd = open(path, flags | O_EXCL, 0666);

    report->created = fd >= 0;
    if (fd < 0 && errno == EEXIST)
        fd = open(path, flags, 0666);
    if (fd < 0)
        return error_errno(error, "cannot write the report %s", path);
    report->path = xstrdup(path);
    report->file = must_exist(fdopen(fd, "a"));
    return 0;
}

void report_start(struct report *report)
{
    report->started = true;
    /* A pipe or a terminal has nothing to truncate. */
    if (report->file && !starts_with(report->path, "/dev/std") &&
        ftruncate(fileno(report->file), 0) < 0)
        errno = 0;
}

void report_add(struct report *report, json_object *event)
{
    if (!report->file)
        return;
    fprintf(report->file, "%s\n", json_line(event));
    fflush(report->file);
}

int report_finish(struct report *report, const struct summary *summary, struct error *error)
{
    (void)summary;
    if (report->file && (fflush(report->file) != 0 || ferror(report->file)))
        return error_errno(error, "cannot write the report %s", report->path);
    return 0;
}

void report_free(struct report *report)
{
    if (report->created && !report->started)
        unlink(report->path);
    cleanup_fclose(&report->file);
    free(report->path);
}
