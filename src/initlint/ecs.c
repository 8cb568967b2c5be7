#include "initlint/ecs.h"

#include "base/alloc.h"

/* The API spells keys in camelCase, and CloudFormation and Terraform with a capital too. */
#define get manifest_get_any_case

static const char *text_of(struct field entry)
{
    return manifest_expect(entry, NODE_SCALAR) ? entry.value->text : NULL;
}

static bool boolean_of(struct field entry, bool fallback)
{
    return text_of(entry) ? manifest_boolean(entry, entry.value->text) : fallback;
}

static const struct node *find_task(const struct document *manifest)
{
    return get(manifest->root, "taskDefinition").value ?: manifest->root;
}

bool ecs_recognize(const struct document *manifest)
{
    const struct node *task = find_task(manifest);

    if (task && task->kind == NODE_LIST)
        return task->count && get(task->items[0], "image").key;
    return get(task, "containerDefinitions").key;
}

/* The console writes an empty list for a setting that was left alone. */
static void read_words(struct field entry, struct service_words *setting)
{
    if (!manifest_expect(entry, NODE_LIST) || entry.value->count == 0)
        return;
    setting->place = manifest_place(entry.key);
    for (size_t i = 0; i < entry.value->count; i++) {
        const struct node *word = entry.value->items[i];

        if (word->kind == NODE_SCALAR)
            strlist_add(&setting->words, word->text);
        else
            manifest_fail(word, "%s must be a list of strings", entry.key->text);
    }
}

static void read_container(const struct node *container, struct place host_pids,
                           struct services *services)
{
    const char *name = text_of(get(container, "name"));
    const char *image = text_of(get(container, "image"));

    if (!name) {
        manifest_fail(container, "a container definition needs a name");
        return;
    }
    if (services->count == SERVICES_MAX) {
        manifest_fail(container, "more containers than the limit of %d", SERVICES_MAX);
        return;
    }

    struct service *service = ARRAY_PUSH(services->items, services->count);

    *service = (struct service){
        .noun = "container",
        .init_switch = "initProcessEnabled",
        .project = services->project_count,
        .name = xstrndup(name, SOURCE_MAX_NAME_BYTES),
        .place = manifest_place(get(container, "name").key),
        .image = image ? xstrndup(image, SOURCE_MAX_NAME_BYTES) : NULL,
        .shared_pids = host_pids,
        .is_sidecar = !boolean_of(get(container, "essential"), true) ||
                      !manifest_is_null(get(container, "firelensConfiguration").value),
    };
    read_words(get(container, "entryPoint"), &service->entrypoint);
    read_words(get(container, "command"), &service->command);

    struct field parameters = get(container, "linuxParameters");
    struct field init = get(parameters.value, "initProcessEnabled");

    if (manifest_expect(parameters, NODE_MAP) && boolean_of(init, false))
        service->init = manifest_place(init.key);
}

void ecs_read(const struct document *manifest, struct services *services)
{
    const struct node *task = find_task(manifest);
    struct field listed = get(task, "containerDefinitions");
    const struct node *containers = manifest_expect(listed, NODE_LIST) ? listed.value : task;
    struct field mode = get(task, "pidMode");
    struct place host_pids =
        manifest_place(same_string(text_of(mode) ?: "", "host") ? mode.key : NULL);

    if (containers->kind != NODE_LIST || containers->count == 0)
        manifest_fail(containers, "the task definition has no container");
    for (size_t i = 0; i < containers->count && manifest->failure->code == 0; i++)
        read_container(containers->items[i], host_pids, services);
    services->project_count++;
}
