/* Requests of our own to the engine, and the JSON that it speaks. */
#pragma once

#include "base/json.h"
#include "formats/http.h"

/* What differs between containers, networks and volumes, in the order of their removal. */
struct api_kind {
    const char *object;
    const char *path;    /* "/containers" */
    const char *inspect; /* what follows the name */
    const char *list;    /* what follows the path, up to a query's last parameter */
};

enum {
    API_CONTAINER,
    API_NETWORK,
    API_VOLUME,
    API_IMAGE, /* which has no owner */
    API_KINDS,
};

extern const struct api_kind api_kinds[API_KINDS];

MUST_CHECK int api_connect(const char *socket_path);

/* Reads a whole response. Returns its status or a negative errno. `answer` may be NULL. */
MUST_CHECK int api_read(struct http_reader *engine, json_object **answer);
/* Sends a request, with or without a body, and does the same. */
MUST_CHECK int api_call(struct http_reader *engine, const char *method, const char *target,
                        json_object *body, json_object **answer);
MUST_CHECK int api_inspect(struct http_reader *engine, int kind, const char *name,
                           json_object **answer);
/* With status 200, `answer` is an array. `labels` is a filter's value, or NULL for all. */
MUST_CHECK int api_list(struct http_reader *engine, int kind, json_object *labels,
                        json_object **answer);

/* Of an object as it is listed or inspected. */
const char *api_name(json_object *object);
json_object *api_labels(json_object *object);

/* An engine reads keys in any case. Of several, this keeps the last and deletes the others. */
json_object *api_member(json_object *object, const char *key);
/* "" for anything but a string. */
const char *api_text(json_object *value);
