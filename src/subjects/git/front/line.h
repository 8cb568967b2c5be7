/* The arguments of a git command that can overwrite files. */
#pragma once

#include <limits.h>

#include "base/error.h"
#include "base/strlist.h"

/* An option goes by its letter, or else by one of these. */
enum line_option {
    OPTION_OTHER = 2, /* one that changes nothing about what is lost */
    OPTION_ABORT,
    OPTION_CACHED,
    OPTION_HARD,
    OPTION_NO_SUBMODULES,
    OPTION_ORPHAN,
    OPTION_SKIP,
    OPTION_SUBMODULES,
};

struct line {
    unsigned given[CHAR_MAX]; /* how often each option is */
    char *source;
    struct strlist excludes; /* as options again */
    struct strlist operands; /* before any "--" */
    struct strlist paths;    /* after it */
    bool has_dashes;
};

/* `letters` is in the form of getopt(). An option that we do not know is a failure. */
MUST_CHECK int line_read(const struct strlist *command, const char *letters, struct line *line);
void line_free(struct line *line);
