/* Reads Dockerfiles and manifests together, and judges every container that they describe. */
#pragma once

#include "initlint/findings.h"

struct lint_options {
    const char *service;     /* may be NULL */
    const char *entrypoint;  /* may be NULL */
    struct strlist probe_in; /* each of these files must run the probe */
    bool json;
};

/* `files` is NULL-terminated. */
MUST_CHECK int lint_run(char *const *files, const struct lint_options *options,
                        struct findings *findings, struct error *error);
