/* --report FILE: JUnit XML for .xml, Markdown for .md, and otherwise JSON lines. */
#pragma once

#include "base/error.h"
#include "events/report_digest.h"

struct report {
    char *path; /* NULL if no report is wanted; every function then does nothing */
    FILE *file;
    bool created;
    bool started;
    bool is_own;      /* a regular file that holds nothing else */
    bool was_changed; /* by someone else */
    off_t size;
    int write_errno; /* of the first write that failed */
    /* NULL for JSON lines, which are written as they come. */
    void (*write_digest)(FILE *out, const struct digest *digest, const struct summary *summary);
    struct digest digest;
};

#define AUTO_REPORT CLEANUP(report_free)

/* Opens the file with the current credentials, and leaves its content alone. */
MUST_CHECK int report_open(struct report *report, const char *path, struct error *error);
/* From here on the old content is gone. */
void report_start(struct report *report);
void report_add(struct report *report, json_object *event);
MUST_CHECK int report_finish(struct report *report, const struct summary *summary,
                             struct error *error);
/* Also removes a file that was created and never started. */
void report_free(struct report *report);
