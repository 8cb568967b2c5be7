/* One Compose service: merges its definitions, layer by layer, and then reads the result. */
#pragma once

#include "initlint/manifest.h"
#include "initlint/service.h"

/* What a definition's paths and variables refer to. */
struct compose_layer {
    const char *dir;
    const struct variables *environment;
};

enum compose_field {
    COMPOSE_IMAGE,
    COMPOSE_BUILD,
    COMPOSE_CONTEXT,
    COMPOSE_DOCKERFILE,
    COMPOSE_INLINE,
    COMPOSE_TARGET,
    COMPOSE_ARGS,
    COMPOSE_ENTRYPOINT,
    COMPOSE_COMMAND,
    COMPOSE_INIT,
    COMPOSE_PID,
    COMPOSE_PIDS_LIMIT,
    COMPOSE_DEPLOY_PIDS,
    COMPOSE_PROVIDER,
    COMPOSE_FIELDS,
};

struct compose_setting {
    struct compose_layer layer;
    struct field entry;
};

struct compose_draft {
    const char *name;
    struct place place; /* nowhere once an override has removed the service */
    struct compose_setting settings[COMPOSE_FIELDS];
    struct variables build_arguments;
    bool uses_environment;
};

/* Looks up one of Compose's own keys. Another letter case is a failure, as it is in Compose. */
struct field compose_key(const struct node *map, const char *key);
/* The scalar, with its variables replaced. */
char *compose_interpolate(const struct compose_layer *layer, const struct node *scalar);

void compose_draft_merge(struct compose_draft *draft, const struct compose_layer *layer,
                         const struct node *definition);
void compose_draft_clear(struct compose_draft *draft);
/* Adds the service, unless it has no container. */
void compose_draft_finish(struct compose_draft *draft, struct services *services);
