/* Decides which Dockerfile builds each service's image. A manifest often names only the image. */
#pragma once

#include "initlint/inputs.h"

struct pairing {
    const struct service *builder;       /* whose build section applies; may be NULL */
    const struct dockerfile *dockerfile; /* one of those given; may be NULL */
    bool is_guess;
};

/* Returns one pairing for each service. `chosen` is the name given with --service, or NULL. */
struct pairing *pairing_find(const struct inputs *input, const char *chosen);
bool pairing_uses(const struct pairing *pairings, size_t count,
                  const struct dockerfile *dockerfile);

/* Whether the service runs a well-known outside image, such as a database or a log router. */
bool pairing_is_stock(const struct service *service);
