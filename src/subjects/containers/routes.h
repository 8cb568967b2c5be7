/* What each endpoint of Docker's Engine API, and of Podman's libpod API, can change. */
#pragma once

#include "subjects/containers/call.h"

enum route_flag {
    ROUTE_READS_BODY = 1 << 0, /* as JSON, which `judge` may change */
    ROUTE_HIJACKS = 1 << 1,
};

struct route {
    const char *method;
    const char *path; /* without the version and /libpod. A * stands for a name */
    const char *operation;
    void (*judge)(struct call *call); /* NULL if it passes */
    unsigned flags;
    void (*finish)(struct call *call, json_object *answer); /* for the call */
};

/* Finds the route for the call's method and target, and sets its operation, name and finish. */
const struct route *routes_find(struct call *call);
