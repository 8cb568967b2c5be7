#include "subjects/containers/call.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "subjects/containers/events.h"
#include "subjects/containers/kernel.h"
#include "subjects/containers/settings.h"

void call_free(struct call *call)
{
    if (call->sieve)
        call->sieve->release(call->sieve);
    free(call->target);
    free(call->name);
    free(call->message);
    free(call->socket_inside);
    json_cleanup(&call->body);
    json_cleanup(&call->container);
    json_cleanup(&call->new_volumes);
    strlist_free(&call->volumes);
}

void call_fail(struct call *call, int status, const char *format, ...)
{
    va_list arguments;

    if (call->status)
        return;
    va_start(arguments, format);
    call->status = status;
    call->message = xvasprintf(format, arguments);
    va_end(arguments);
}

bool call_check(struct call *call, int status, json_object *answer)
{
    if (status >= HTTP_STATUS_BAD_REQUEST)
        call_fail(call, status, "%s", json_get_text(answer, "message"));
    else if (status < HTTP_STATUS_OK || status >= HTTP_STATUS_MULTIPLE_CHOICES || !answer)
        call_fail(call, HTTP_STATUS_BAD_GATEWAY,
                  "liveguard: cannot judge this request: the engine at %s gave no usable answer",
                  TEXT_OF(call->owner->spec, engine));
    return !call->status;
}

json_object *call_inspect(struct call *call, int kind, const char *name)
{
    AUTO_JSON json_object *answer = NULL;
    int status = call->status ? 0 : api_inspect(call->engine, kind, name, &answer);

    return status != HTTP_STATUS_NOT_FOUND && call_check(call, status, answer) ? TAKE(answer)
                                                                               : NULL;
}

json_object *call_list(struct call *call, int kind, json_object *labels)
{
    AUTO_JSON json_object *answer = NULL;
    int status = call->status ? 0 : api_list(call->engine, kind, labels, &answer);

    return status == HTTP_STATUS_OK || call_check(call, status, answer) ? TAKE(answer) : NULL;
}

json_object *call_require(struct call *call, int kind, const char *name)
{
    AUTO_JSON json_object *answer = NULL;
    int status = call->status ? 0 : api_inspect(call->engine, kind, name, &answer);

    return call_check(call, status, answer) ? TAKE(answer) : NULL;
}

bool call_allows(const struct call *call, const char *name)
{
    strlist_for_each(glob, VALUES(call->owner->spec, containers_allow))
        if (fnmatch(glob, name, 0) == 0)
            return true;
    return false;
}

void call_object(struct call *call, const char *operation, const char *object, const char *name)
{
    if (call->status || kernel_lets_pass(call->owner, call->client, operation, object, name))
        return;

    AUTO_FREE char *denial = container_denial(operation, object, name);

    call_fail(call, HTTP_STATUS_FORBIDDEN, "liveguard: %s", denial);
}

bool call_object_if_foreign(struct call *call, const char *operation, int kind, json_object *object)
{
    if (!object || owner_made(call->owner, object) || call_allows(call, api_name(object)) ||
        strlist_has(VALUES(call->owner->spec, containers_allow), json_get_text(object, "Id")))
        return false;
    call_object(call, operation, api_kinds[kind].object, api_name(object));
    return true;
}
