#include "subjects/containers/events.h"

#include "events/allowance.h"
#include "subjects/containers/engines.h"

void container_set_target(json_object *target, const struct strlist *texts)
{
    static const char *const keys[] = {"operation", "object", "name"};

    for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
        json_set_text(target, keys[i], i < texts->count ? texts->items[i] : "");
}

void container_describe(struct text *text, json_object *target)
{
    const char *operation = json_get_text(target, "operation");

    text_add(text, " ");
    text_add_printable(text, *operation ? operation : "orphan");
    text_add(text, !*operation                        ? " "
                   : same_string(operation, "exec")   ? " in "
                   : same_string(operation, "copy")   ? " into "
                   : same_string(operation, "attach") ? " to "
                   : same_string(operation, "prune")  ? " that could reach "
                                                      : " of ");
    text_add_printable(text, json_get_text(target, "object"));
    text_add(text, " ");
    text_add_printable(text, json_get_text(target, "name"));
}

static void advise_on_socket(json_object *event, const char *relay)
{
    AUTO_FREE char *advice =
        relay ? xasprintf("this is a container engine's own socket. Let the client use "
                          "DOCKER_HOST=unix://%s/" CONTAINER_RELAY_SOCKET ", and keep that under "
                          "sudo with --preserve-env=DOCKER_HOST",
                          relay)
              : xstrdup("this is a container engine's socket, and this guard has no relay to judge "
                        "its use. Start the guard after the engine, as a user who may use it");

    allowance_offer(event, advice, "allow", "container");
}

void container_advise(json_object *event, const char *relay)
{
    json_object *target = json_get(event, "target");
    const char *object = json_get_text(target, "object"), *name = json_get_text(target, "name");

    if (!*object)
        advise_on_socket(event, relay);
    else if (same_string(json_get_text(target, "operation"), CONTAINER_UNHELD))
        json_set_text(event, "because",
                      "no rule holds inside it, since it has no cgroup of its own on this machine. "
                      "Mount the checkout read-only, or use a local engine with cgroups.");
    else if (same_string(object, "endpoint"))
        allowance_offer(event,
                        "the guard cannot tell whose things this would change. Mock the call",
                        "allow", "container");
    else if (same_string(object, "path"))
        allowance_offer(event,
                        "the container could write outside the checkout, temporary directories "
                        "and caches. Mount the path read-only, and without z, Z or U, which "
                        "relabel or chown it",
                        "write.allow", name);
    else if (same_string(json_get_text(target, "operation"), "prune"))
        allowance_offer(event,
                        "a prune takes more than the job made. Give it a filter for a label of the "
                        "test's own",
                        "containers.allow", name);
    else
        allowance_offer(event,
                        same_string(object, "image")
                            ? "a container outside the job uses this tag. Give the test its own"
                            : "the job did not make it. Let the test use names, or a Compose "
                              "project, of its own",
                        "containers.allow", name);
}

char *container_denial(const char *operation, const char *object, const char *name)
{
    const struct strlist texts = {(char *[]){(char *)operation, (char *)object, (char *)name}, 3};
    AUTO_JSON json_object *event = json_object_new_object();
    json_object *target = json_set(event, "target", json_object_new_object());
    AUTO_TEXT struct text text = {0};

    container_set_target(target, &texts);
    container_advise(event, NULL);
    text_add(&text, "denied");
    container_describe(&text, target);
    text_add(&text, " by rule container: ");
    text_add_printable(&text, json_get_text(event, "because"));
    return text_take(&text);
}
