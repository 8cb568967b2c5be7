/* Decides which Dockerfile builds each service's image. A manifest often names only the image. */
#pragma once

#include "initlint/dockerfile.h"
#include "initlint/service.h"

struct pairing {
    const struct service *builder;       /* whose build section applies; may be NULL */
    const struct dockerfile *dockerfile; /* one of those given; may be NULL */
    bool is_guess;
};

struct pairing_input {
    const struct services *services;
    const struct dockerfile *dockerfiles;
    size_t dockerfile_count;
    const char *chosen; /* the name given with --service, or NULL */
};

/* Returns one pairing for each service. */
struct pairing *pairing_find(const struct pairing_input *input);

/* Whether the service runs a well-known outside image, such as a database or a log router. */
bool pairing_is_stock(const struct service *service);
