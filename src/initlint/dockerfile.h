/* The syntax of a Dockerfile, as BuildKit reads it. build.h gives it meaning. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

enum {
    DOCKERFILE_MAX_INSTRUCTIONS = 10000,
    DOCKERFILE_MAX_STAGES = 256,
};

enum dockerfile_keyword {
    DOCKERFILE_ADD,
    DOCKERFILE_ARG,
    DOCKERFILE_CMD,
    DOCKERFILE_COPY,
    DOCKERFILE_ENTRYPOINT,
    DOCKERFILE_ENV,
    DOCKERFILE_FROM,
    DOCKERFILE_RUN,
    DOCKERFILE_WORKDIR,
    DOCKERFILE_OTHER, /* valid, and without effect on PID 1 */
};

struct dockerfile_instruction {
    enum dockerfile_keyword keyword;
    int line;
    bool on_build;
    struct strlist flags; /* such as "--from=builder" */
    char *arguments;      /* after the flags, on one line */
    bool exec_form;
    struct strlist argv;     /* of the exec form */
    struct strlist heredocs; /* their bodies */
};

struct dockerfile {
    char *path;
    char escape;
    struct dockerfile_instruction *instructions;
    size_t count;
    size_t stage_count;
};

#define AUTO_DOCKERFILE CLEANUP(dockerfile_free)

/* Whether the first instruction of `text` could open a Dockerfile. */
bool dockerfile_recognize(const char *text);

/* Reads text as source_read() leaves it, which starts on line `first_line` of `path`. */
MUST_CHECK int dockerfile_parse(const char *path, const char *text, int first_line,
                                struct dockerfile *dockerfile, struct error *error);
void dockerfile_free(struct dockerfile *dockerfile);
