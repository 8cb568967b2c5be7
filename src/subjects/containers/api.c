#include "subjects/containers/api.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/alloc.h"
#include "subjects/containers/url.h"

#define ANSWER_BYTES_MAX (64 << 20)

const struct api_kind api_kinds[API_KINDS] = {
    [API_CONTAINER] = {"container", "/containers", "/json", "/json?all=1&"},
    [API_NETWORK] = {"network", "/networks", "", "?"},
    [API_VOLUME] = {"volume", "/volumes", "", "?"},
    [API_IMAGE] = {"image", "/images", "/json", "/json?"},
};

int api_connect(const char *socket_path)
{
    AUTO_CLOSE int engine = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path, sizeof(address.sun_path), "%s", socket_path);
    if (engine < 0 || connect(engine, (struct sockaddr *)&address, sizeof(address)) < 0)
        return -errno;
    return take_fd(&engine);
}

int api_read(struct http_reader *engine, json_object **answer)
{
    http_begin(engine, HTTP_RESPONSE);

    int r = http_read_body(engine, ANSWER_BYTES_MAX);

    if (r == 0 && answer)
        *answer = json_tokener_parse(text_string(&engine->message.body));
    return r < 0 ? r : (int)engine->parser.status_code;
}

int api_call(struct http_reader *engine, const char *method, const char *target, json_object *body,
             json_object **answer)
{
    AUTO_FREE char *line = xasprintf("%s %s HTTP/1.1", method, target);
    const char *bytes = body ? json_line(body) : "";
    int r = http_send(engine->socket, line, "Host: docker\r\nContent-Type: application/json\r\n",
                      bytes, strlen(bytes));

    return r < 0 ? r : api_read(engine, answer);
}

int api_inspect(struct http_reader *engine, int kind, const char *name, json_object **answer)
{
    AUTO_FREE char *encoded = url_encode(name);
    AUTO_FREE char *target =
        xasprintf("%s/%s%s", api_kinds[kind].path, encoded, api_kinds[kind].inspect);

    return api_call(engine, "GET", target, NULL, answer);
}

int api_list(struct http_reader *engine, int kind, json_object *labels, json_object **answer)
{
    AUTO_FREE char *filters = labels ? xasprintf("{\"label\":%s}", json_line(labels)) : NULL;
    AUTO_FREE char *encoded = url_encode(filters ? filters : "{}");
    AUTO_FREE char *target =
        xasprintf("%s%sfilters=%s", api_kinds[kind].path, api_kinds[kind].list, encoded);
    AUTO_JSON json_object *whole = NULL;
    int status = api_call(engine, "GET", target, NULL, &whole);

    if (status == HTTP_STATUS_OK && !whole)
        return -EPROTO;
    *answer = json_object_get(
        status == HTTP_STATUS_OK && kind == API_VOLUME ? json_get(whole, "Volumes") : whole);
    return status;
}

const char *api_name(json_object *object)
{
    const char *name = api_text(json_get(object, "Name"));

    /* A container is also listed under each name by which another links to it: /web/db. */
    json_for_each(listed, json_get(object, "Names"))
        if (strrchr(api_text(listed), '/') == api_text(listed))
            name = api_text(listed);
    return name + (*name == '/');
}

json_object *api_labels(json_object *object)
{
    json_object *config = json_get(object, "Config");

    return json_get(config ? config : object, "Labels");
}

json_object *api_member(json_object *object, const char *key)
{
    json_object *found = NULL;
    const char *spelling = NULL;

    if (!json_object_is_type(object, json_type_object))
        return NULL;
    json_object_object_foreach(object, name, value) {
        if (strcasecmp(name, key) != 0)
            continue;
        if (spelling)
            json_object_object_del(object, spelling);
        spelling = name;
        found = value;
    }
    return found;
}

const char *api_text(json_object *value)
{
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}
