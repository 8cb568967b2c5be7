#pragma once

#include <stddef.h>

#include "event.h"
#include "kernel/enforcer.h"

typedef void ring_handler(const struct lg_event *event, size_t size, void *context);

/* Hands over the events that are there now. Each leaves the ring only once `handle` returns. */
MUST_CHECK int ring_consume(const struct enforcer *enforcer, ring_handler *handle, void *context,
                            struct error *error);
