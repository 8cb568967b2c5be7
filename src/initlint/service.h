/* A Compose service or an ECS container, after merging: what its manifest says about PID 1. */
#pragma once

#include "base/strlist.h"
#include "initlint/source.h"
#include "initlint/variables.h"

#define SERVICES_MAX 1000

struct service_words {
    struct place place; /* nowhere if the image's own value applies */
    struct strlist words;
};

struct service_build {
    struct place place; /* nowhere if the service only names an image */
    char *context;
    char *dockerfile; /* its path, or NULL if it is inline or remote */
    char *inline_text;
    struct place inline_place;
    char *target; /* NULL for the last stage */
    struct place target_place;
    struct variables arguments;
};

struct service {
    const char *noun;        /* "service" or "container" */
    const char *init_switch; /* how its format asks for the engine's init */
    size_t project;          /* the same for services that are deployed together */
    char *name;
    struct place place;
    char *image; /* may be NULL */
    struct service_build build;
    struct service_words entrypoint;
    struct service_words command;
    struct place init;          /* where the engine's init is switched on, if it is */
    struct place shared_pids;   /* where it joins another PID namespace, if it does */
    struct place no_pids_limit; /* where a limit is missing or not positive, if it is */
    bool is_sidecar;
    bool uses_environment; /* then its words stay out of messages */
};

struct services {
    struct service *items;
    size_t count;
    size_t project_count;
    struct strlist paths; /* what the places point into */
};
