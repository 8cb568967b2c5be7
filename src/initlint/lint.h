/* Reads Dockerfiles and manifests together, and judges every container that they describe. */
#pragma once

#include "initlint/findings.h"

struct lint_request {
    char *const *files;         /* NULL-terminated */
    struct strlist probe_files; /* each must run the probe */
    const char *service;        /* may be NULL */
    const char *entrypoint;     /* may be NULL */
};

MUST_CHECK int lint_run(const struct lint_request *request, struct findings *findings,
                        struct error *error);
