/* One request of a client while it is being judged. The first refusal or failure stands. */
#pragma once

#include "subjects/containers/api.h"
#include "subjects/containers/owner.h"

struct call;

enum sieve_part {
    SIEVE_BODY,
    SIEVE_END_OF_BODY,
    SIEVE_RAW_UP, /* after a hijack, to the engine */
    SIEVE_RAW_DOWN,
};

/* Judges a stream as it passes. It is the first member of whatever state that needs. */
struct sieve {
    /* Replaces the bytes that have come, if any, with those that go on. False ends the exchange. */
    bool (*pass)(struct call *call, enum sieve_part part, struct text *bytes);
    void (*release)(struct sieve *sieve);
};

struct call {
    const struct owner *owner;
    int client;
    struct http_reader *engine;
    const struct http_message *request;
    const char *method;
    char *target; /* as the engine will get it */
    const char *operation;
    char *name;        /* the part of the path that names an object, decoded */
    size_t name_start; /* where that is in `target` */
    size_t name_length;
    json_object *body; /* of a route that reads it */

    json_object *container;   /* the job's own, if that is what the call acts on */
    struct strlist volumes;   /* that a new container is given, rather than makes */
    json_object *new_volumes; /* the requests for those of them that do not exist yet */
    char *socket_inside;      /* where it mounts the relay's socket, or NULL */

    struct sieve *sieve;
    /* Runs when the engine has answered, and before the client hears of it. */
    void (*finish)(struct call *call, json_object *answer);
    int engine_status;
    bool has_changed_answer;

    int status; /* of the answer that replaces the engine's, or 0 */
    char *message;
};

#define AUTO_CALL CLEANUP(call_free)

void call_free(struct call *call);
void call_fail(struct call *call, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Returns whether a request of our own succeeded. If not, the client gets the engine's error. */
bool call_check(struct call *call, int status, json_object *answer);

/* NULL if there is no such object, or after a failure. The caller frees these. */
json_object *call_inspect(struct call *call, int kind, const char *name);
json_object *call_list(struct call *call, int kind, json_object *labels);
/* As call_inspect(), but a missing object fails the call, in the engine's own words. */
json_object *call_require(struct call *call, int kind, const char *name);

/* Whether containers.allow has the name. */
bool call_allows(const struct call *call, const char *name);
/* The act breaks the rule. The kernel logs that, and says whether it is refused. */
void call_object(struct call *call, const char *operation, const char *object, const char *name);
/* The same for an object that is neither the job's nor allowed. Returns whether it was such. */
bool call_object_if_foreign(struct call *call, const char *operation, int kind,
                            json_object *object);
