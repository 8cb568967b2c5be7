#include "subjects/containers/variables.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/containers/api.h"
#include "subjects/containers/owner.h"
#include "subjects/containers/settings.h"

char *variables_relay_url(const struct spec *spec)
{
    return xasprintf("unix://%s/" OWNER_SOCKET, TEXT_OF(spec, relay));
}

/* With CONTAINER_HOST, podman is a client. Without, it runs containers itself. */
void variables_list(const struct spec *spec, struct strlist *variables)
{
    AUTO_FREE char *url = variables_relay_url(spec);
    AUTO_FREE char *podman = containers_socket_of(getenv("CONTAINER_HOST"));
    AUTO_FREE char *store = path_join(TEXT_OF(spec, relay), OWNER_BUILDX);

    if (access(store, F_OK) == 0)
        strlist_push(variables, xasprintf("BUILDX_CONFIG=%s", store));
    if (podman && same_string(podman, TEXT_OF(spec, engine)))
        strlist_push(variables, xasprintf("CONTAINER_HOST=%s", url));
    strlist_push(variables, xasprintf("DOCKER_HOST=%s", url));
}

/* The value starts at `start` in the entry. To buildx, an empty one is none. */
static void translate(const struct spec *spec, json_object *entry, int start, const char *socket)
{
    AUTO_FREE char *url = variables_relay_url(spec);
    AUTO_FREE char *store = path_join(TEXT_OF(spec, relay), OWNER_BUILDX);
    const char *old = api_text(entry);
    AUTO_FREE char *new = same_string(old + start, url)
                              ? xasprintf("%.*sunix://%s", start, old, socket)
                          : same_string(old + start, store) ? xstrndup(old, start)
                                                            : NULL;

    if (new)
        json_object_set_string(entry, new);
}

void variables_translate(const struct spec *spec, json_object *env, const char *socket)
{
    json_for_each(entry, env) {
        const char *equals = strchr(api_text(entry), '=');

        if (equals)
            translate(spec, entry, (int)(equals + 1 - api_text(entry)), socket);
    }
    if (!json_object_is_type(env, json_type_object))
        return;
    json_object_object_foreach(env, name, value) {
        (void)name;
        translate(spec, value, 0, socket);
    }
}
