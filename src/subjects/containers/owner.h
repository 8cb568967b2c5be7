/*
 * What a job made in the engine. It bears a label, but for the anonymous volumes, which cannot be
 * given one: those are listed in a record beside the relay's socket.
 */
#pragma once

#include "base/json.h"
#include "subjects/containers/engines.h"
#include "subjects/relay/relay.h"

struct owner {
    const struct spec *spec;
    int record;
    struct relay_pass pass;
};

/* The key of the label. Each of several nested jobs adds its own. */
const char *owner_label(const struct spec *spec);
/* Puts it in the body of a request that creates something. */
void owner_add_label(const struct owner *owner, json_object *body);
/* Of an object as it is listed or inspected. */
bool owner_made(const struct owner *owner, json_object *object);

/* Notes an anonymous volume, or with "" only that the job makes something. */
MUST_CHECK int owner_note(const struct owner *owner, const char *volume);
bool owner_made_nothing(const struct owner *owner);

/* Adds the socket of the spec's engine and, where that is an outer job's relay, those behind it. */
void owner_list_engines(const struct spec *spec, struct strlist *sockets);

/* Closes the relay to new clients, and removes its directory. */
void owner_remove_relay(const struct spec *spec);
/* Gives up root for good, but for the right to look up any path. */
MUST_CHECK int owner_drop_root(struct error *error);

/* The relay's directory, and what it holds. */
#define OWNER_PREFIX "liveguard-"
#define OWNER_RECORD "made"
#define OWNER_SOCKET CONTAINER_RELAY_SOCKET
#define OWNER_ENGINE "engine" /* a symlink */
#define OWNER_BUILDX "buildx" /* see buildx.h */
