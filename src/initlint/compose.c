#include "initlint/compose.h"

#include <string.h>

#include "base/alloc.h"
#include "initlint/dotenv.h"
#include "initlint/shell.h"

#define DEFAULT_NAMES "compose.yaml compose.yml docker-compose.yaml docker-compose.yml"

/* What one look-up of a node costs against the limit on work. */
enum {
    NODE_COST = 8
};

struct compose {
    struct services *services;
    struct expansion *expansion;
    struct manifest_failure *failure;
    struct compose_layer root; /* of the current project; without a directory if there is none */
    struct compose_draft *drafts;
    size_t draft_count;
    struct manifest **files;
    size_t file_count;
    struct variables **environments;
    size_t environment_count;
};

static void merge_file(struct compose *compose, struct compose_layer layer, int depth);

bool compose_recognize(const struct manifest *manifest)
{
    for (const struct document *each = &manifest->document; each; each = each->next)
        if (compose_key(manifest, each->root, "services").key ||
            compose_key(manifest, each->root, "include").key)
            return true;
    return false;
}

struct compose *compose_new(struct services *services, struct expansion *expansion,
                            struct manifest_failure *failure)
{
    struct compose *compose = xcalloc(1, sizeof(*compose));

    *compose = (struct compose){.services = services, .expansion = expansion, .failure = failure};
    return compose;
}

static bool failed(const struct compose *compose)
{
    return compose->failure->code < 0;
}

/* Returns false once there is a failure, this one or an earlier one. */
static bool spend_on(struct compose *compose, const struct manifest *manifest,
                     const struct node *node, size_t nodes)
{
    if (!expansion_spend(compose->expansion, nodes * NODE_COST))
        manifest_fail(manifest, node, "%s", compose->expansion->failure);
    return !failed(compose);
}

static const char *keep_dir_of(struct compose *compose, const char *path)
{
    return services_keep_path(compose->services, source_dir(path));
}

static const struct variables *load_environment(struct compose *compose, const char *dir)
{
    struct variables *environment = xcalloc(1, sizeof(*environment));

    *ARRAY_PUSH(compose->environments, compose->environment_count) = environment;
    *environment = (struct variables){.expansion = compose->expansion, .compose = true};
    if (!failed(compose))
        compose->failure->code = dotenv_load(dir, environment, compose->failure->error);
    return environment;
}

/* Reads the file that `node` names, once. Returns NULL after a failure. */
static const struct manifest *load_file(struct compose *compose, const struct compose_layer *layer,
                                        const struct node *node)
{
    AUTO_FREE char *written = compose_interpolate(layer, node);
    AUTO_FREE char *path = source_resolve(layer->dir, written);
    AUTO_TEXT struct text text = {0};
    struct error cause;

    for (size_t i = 0; i < compose->file_count; i++)
        if (same_string(compose->files[i]->document.name, path))
            return compose->files[i];
    if (compose->file_count >= COMPOSE_MAX_FILES)
        manifest_fail(layer->manifest, node, "more files than the limit of %d", COMPOSE_MAX_FILES);
    else if (source_read_regular(path, &text, &cause) < 0)
        manifest_fail(layer->manifest, node, "%s", cause.text);
    if (!spend_on(compose, layer->manifest, node, text.length / NODE_COST))
        return NULL;

    struct manifest *manifest = manifest_parse(services_keep_path(compose->services, TAKE(path)),
                                               text_string(&text), compose->failure);

    if (manifest)
        *ARRAY_PUSH(compose->files, compose->file_count) = manifest;
    return manifest;
}

static const struct node *services_of(const struct manifest *manifest, const struct node *root)
{
    struct manifest_entry entry = compose_key(manifest, root, "services");

    return manifest_expect(manifest, entry, NODE_MAP) ? entry.value : NULL;
}

static void merge_service(struct compose *compose, struct compose_draft *draft,
                          const struct compose_layer *layer, const struct node *definition,
                          int depth);

static void merge_extended(struct compose *compose, struct compose_draft *draft,
                           const struct compose_layer *layer, struct manifest_entry extends,
                           int depth)
{
    const struct manifest *manifest = layer->manifest;
    const struct node *file = compose_key(manifest, extends.value, "file").value;
    const struct node *named =
        compose_key(manifest, extends.value, "service").value ?: extends.value;
    AUTO_FREE char *name = compose_interpolate(layer, named);
    struct compose_layer base = *layer;

    if (depth >= COMPOSE_MAX_DEPTH)
        manifest_fail(manifest, extends.key, "extends loops, or passes the limit of %d levels",
                      COMPOSE_MAX_DEPTH);
    if (!manifest_is_null(file) && (base.manifest = load_file(compose, layer, file))) {
        base.root = base.manifest->document.root;
        base.dir = keep_dir_of(compose, base.manifest->document.name);
    }
    if (!base.manifest || failed(compose))
        return;

    const struct node *services = services_of(base.manifest, base.root);
    struct manifest_entry found = manifest_get(base.manifest, services, name);

    if (!found.key)
        manifest_fail(manifest, extends.key, "%s has no service \"%.100s\" to extend",
                      base.manifest->document.name, named->text);
    else if (spend_on(compose, manifest, extends.key, services->count / NODE_COST) &&
             manifest_expect(base.manifest, found, NODE_MAP))
        merge_service(compose, draft, &base, found.value, depth + 1);
}

static void merge_service(struct compose *compose, struct compose_draft *draft,
                          const struct compose_layer *layer, const struct node *definition,
                          int depth)
{
    struct manifest_entry extends = compose_key(layer->manifest, definition, "extends");

    if (!spend_on(compose, layer->manifest, definition, definition->total_nodes))
        return;
    if (extends.value && !manifest_is_null(extends.value))
        merge_extended(compose, draft, layer, extends, depth);
    compose_draft_merge(draft, layer, definition);
}

static struct compose_draft *find_draft(struct compose *compose, const struct manifest *manifest,
                                        const struct node *key)
{
    for (size_t i = 0; i < compose->draft_count; i++)
        if (same_string(compose->drafts[i].name, key->text))
            return &compose->drafts[i];
    if (compose->services->count + compose->draft_count >= SERVICES_MAX)
        manifest_fail(manifest, key, "more services than the limit of %d", SERVICES_MAX);

    struct compose_draft *draft = ARRAY_PUSH(compose->drafts, compose->draft_count);

    draft->name = key->text;
    return draft;
}

static void merge_services(struct compose *compose, const struct compose_layer *layer)
{
    const struct manifest *manifest = layer->manifest;
    const struct node *services = services_of(manifest, layer->root);
    AUTO_STRLIST struct strlist names = {0};

    if (services)
        manifest_keys(services, &names);
    if (services && names.count > SERVICES_MAX)
        manifest_fail(manifest, services, "more services than the limit of %d", SERVICES_MAX);
    strlist_for_each(name, &names) {
        struct manifest_entry entry = manifest_get(manifest, services, name);
        struct compose_draft *draft = find_draft(compose, manifest, entry.key);

        if (!spend_on(compose, manifest, entry.key, names.count / NODE_COST + 1))
            return;
        if (entry.value->tag != NODE_UNTAGGED)
            compose_draft_clear(draft);
        if (!draft->place.line)
            draft->place = manifest_place(manifest, entry.key);
        if (entry.value->tag == NODE_RESET)
            draft->place.line = 0;
        else if (manifest_expect(manifest, entry, NODE_MAP))
            merge_service(compose, draft, layer, entry.value, 0);
    }
}

static const char *included_dir(struct compose *compose, const struct compose_layer *layer,
                                const struct node *item, const struct manifest *first)
{
    const struct node *named = compose_key(layer->manifest, item, "project_directory").value;

    if (manifest_is_null(named))
        return keep_dir_of(compose, first->document.name);

    AUTO_FREE char *written = compose_interpolate(layer, named);

    return services_keep_path(compose->services, source_resolve(layer->dir, written));
}

/* An item is a path, or a mapping with one path or several. It has its own directory and .env. */
static void merge_included(struct compose *compose, const struct compose_layer *layer,
                           const struct node *item, int depth)
{
    const struct node *paths = compose_key(layer->manifest, item, "path").value ?: item;
    bool is_list = paths->kind == NODE_LIST;
    struct compose_layer included = {0};

    if (depth >= COMPOSE_MAX_DEPTH || compose->environment_count >= COMPOSE_MAX_FILES)
        manifest_fail(layer->manifest, item,
                      "include loops, or passes the limit of %d levels or %d files",
                      COMPOSE_MAX_DEPTH, COMPOSE_MAX_FILES);
    for (size_t i = 0; i < (is_list ? paths->count : 1) && !failed(compose); i++) {
        included.manifest = load_file(compose, layer, is_list ? paths->items[i] : paths);
        if (!included.manifest)
            return;
        if (i == 0) {
            included.dir = included_dir(compose, layer, item, included.manifest);
            included.environment = load_environment(compose, included.dir);
        }
        merge_file(compose, included, depth + 1);
    }
}

static void merge_file(struct compose *compose, struct compose_layer layer, int depth)
{
    for (const struct document *each = &layer.manifest->document; each; each = each->next) {
        const struct node *root = layer.root = each->root;
        struct manifest_entry include = compose_key(layer.manifest, root, "include");

        if (!root || !spend_on(compose, layer.manifest, root, root->total_nodes / NODE_COST + 1))
            continue;
        if (manifest_expect(layer.manifest, include, NODE_LIST))
            for (size_t i = 0; i < include.value->count; i++)
                merge_included(compose, &layer, include.value->items[i], depth);
        merge_services(compose, &layer);
    }
}

static bool stands_alone(const struct manifest *manifest)
{
    const struct node *services = services_of(manifest, manifest->document.root);

    for (size_t i = 1; services && i < services->count; i += 2)
        if (!manifest_get(manifest, services->items[i], "image").key &&
            !manifest_get(manifest, services->items[i], "build").key &&
            !manifest_get(manifest, services->items[i], "extends").key)
            return false;
    return true;
}

/* A hook that passes every compose.yaml of a repository does not mean them to be merged. */
static bool starts_project(const struct compose *compose, const struct manifest *manifest)
{
    const char *path = manifest->document.name;
    AUTO_FREE char *dir = source_dir(path);

    return !compose->root.dir ||
           (word_in(basename(path), DEFAULT_NAMES) && !source_same_file(dir, compose->root.dir) &&
            stands_alone(manifest));
}

void compose_add(struct compose *compose, struct manifest *manifest)
{
    if (starts_project(compose, manifest)) {
        compose_finish(compose);
        compose->root.dir = keep_dir_of(compose, manifest->document.name);
        compose->root.environment = load_environment(compose, compose->root.dir);
    }
    *ARRAY_PUSH(compose->files, compose->file_count) = manifest;
    compose->root.manifest = manifest;
    merge_file(compose, compose->root, 0);
}

static void forget_project(struct compose *compose)
{
    for (size_t i = 0; i < compose->draft_count; i++)
        compose_draft_clear(&compose->drafts[i]);
    for (size_t i = 0; i < compose->file_count; i++)
        manifest_free(&compose->files[i]);
    for (size_t i = 0; i < compose->environment_count; i++) {
        variables_free(compose->environments[i]);
        free(compose->environments[i]);
    }
    free(compose->drafts);
    free(compose->files);
    free(compose->environments);
    *compose = (struct compose){
        .services = compose->services,
        .expansion = compose->expansion,
        .failure = compose->failure,
    };
}

void compose_finish(struct compose *compose)
{
    const struct manifest *last = compose->root.manifest;

    if (last && !compose->draft_count && !failed(compose))
        compose->failure->code = error_set(compose->failure->error, EINVAL,
                                           "%s: the project has no service", last->document.name);
    for (size_t i = 0; i < compose->draft_count && !failed(compose); i++)
        compose_draft_finish(&compose->drafts[i], compose->services);
    compose->services->project_count++;
    forget_project(compose);
}

void compose_free(struct compose **compose)
{
    if (*compose)
        forget_project(*compose);
    free(TAKE(*compose));
}
