/* The lint's rules, applied to one container. */
#pragma once

#include "initlint/build.h"
#include "initlint/findings.h"
#include "initlint/service.h"

struct checks_subject {
    const struct service *service;   /* NULL for a Dockerfile that no manifest runs */
    const char *dockerfile;          /* its path */
    const struct build_stage *stage; /* NULL for an image that we cannot see */
    const char *context;
    struct findings *findings;
    const char *required_script; /* may be NULL */
    bool hides_words;            /* they may hold values from the environment */
};

void checks_container(const struct checks_subject *subject);

/* For a stage that is not the image, but that `docker build --target` can make one. */
void checks_side_stage(const struct checks_subject *subject);
