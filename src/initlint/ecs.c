#include "initlint/ecs.h"

#include "base/alloc.h"

/* The API spells keys in camelCase, and CloudFormation and Terraform with a capital too. */
static struct manifest_entry get(const struct manifest *manifest, const struct node *map,
                                 const char *key)
{
    return manifest_get_any_case(manifest, map, key);
}

static const char *get_text(const struct manifest *manifest, const struct node *map,
                            const char *key)
{
    struct manifest_entry entry = get(manifest, map, key);

    return manifest_expect(manifest, entry, NODE_SCALAR) ? entry.value->text : NULL;
}

static bool get_boolean(const struct manifest *manifest, struct manifest_entry entry, bool fallback)
{
    if (!manifest_expect(manifest, entry, NODE_SCALAR))
        return fallback;
    return manifest_boolean(manifest, entry, entry.value->text);
}

static const struct node *find_task(const struct manifest *manifest)
{
    const struct node *described = get(manifest, manifest->document.root, "taskDefinition").value;

    return described ? described : manifest->document.root;
}

bool ecs_recognize(const struct manifest *manifest)
{
    const struct node *task = find_task(manifest);

    if (task && task->kind == NODE_LIST)
        return task->count && get(manifest, task->items[0], "image").key;
    return get(manifest, task, "containerDefinitions").key;
}

/* The console writes an empty list for a setting that was left alone. */
static void read_words(const struct manifest *manifest, struct manifest_entry entry,
                       struct service_words *setting)
{
    if (!manifest_expect(manifest, entry, NODE_LIST) || entry.value->count == 0)
        return;
    setting->place = manifest_place(manifest, entry.key);
    for (size_t i = 0; i < entry.value->count; i++) {
        const struct node *word = entry.value->items[i];

        if (word->kind == NODE_SCALAR)
            strlist_add(&setting->words, word->text);
        else
            manifest_fail(manifest, word, "%s must be a list of strings", entry.key->text);
    }
}

static void read_init(const struct manifest *manifest, const struct node *container,
                      struct service *service)
{
    struct manifest_entry parameters = get(manifest, container, "linuxParameters");
    struct manifest_entry init = get(manifest, parameters.value, "initProcessEnabled");

    if (manifest_expect(manifest, parameters, NODE_MAP) && get_boolean(manifest, init, false))
        service->init = manifest_place(manifest, init.key);
}

static struct place find_host_pids(const struct manifest *manifest, const struct node *task)
{
    struct manifest_entry mode = get(manifest, task, "pidMode");

    if (manifest_expect(manifest, mode, NODE_SCALAR) && same_string(mode.value->text, "host"))
        return manifest_place(manifest, mode.key);
    return (struct place){0};
}

static void read_container(const struct manifest *manifest, const struct node *container,
                           struct place host_pids, struct services *services)
{
    const char *name = get_text(manifest, container, "name");
    const char *image = get_text(manifest, container, "image");

    if (!name) {
        manifest_fail(manifest, container, "a container definition needs a name");
        return;
    }
    if (services->count == SERVICES_MAX) {
        manifest_fail(manifest, container, "more containers than the limit of %d", SERVICES_MAX);
        return;
    }

    struct service *service = ARRAY_PUSH(services->items, services->count);

    *service = (struct service){
        .noun = "container",
        .init_switch = "initProcessEnabled",
        .project = services->project_count,
        .name = xstrndup(name, SOURCE_MAX_NAME_BYTES),
        .place = manifest_place(manifest, get(manifest, container, "name").key),
        .image = image ? xstrndup(image, SOURCE_MAX_NAME_BYTES) : NULL,
        .shared_pids = host_pids,
        .is_sidecar = !get_boolean(manifest, get(manifest, container, "essential"), true) ||
                      !manifest_is_null(get(manifest, container, "firelensConfiguration").value),
    };
    read_words(manifest, get(manifest, container, "entryPoint"), &service->entrypoint);
    read_words(manifest, get(manifest, container, "command"), &service->command);
    read_init(manifest, container, service);
}

void ecs_read(const struct manifest *manifest, struct services *services)
{
    const struct node *task = find_task(manifest);
    struct manifest_entry listed = get(manifest, task, "containerDefinitions");
    const struct node *containers =
        manifest_expect(manifest, listed, NODE_LIST) ? listed.value : task;
    struct place host_pids = find_host_pids(manifest, task);

    if (containers->kind != NODE_LIST || containers->count == 0)
        manifest_fail(manifest, containers, "the task definition has no container");
    for (size_t i = 0; i < containers->count && manifest->failure->code == 0; i++)
        read_container(manifest, containers->items[i], host_pids, services);
    services->project_count++;
}
