#include "initlint/compose.h"

#include <string.h>

#include "base/alloc.h"
#include "initlint/dotenv.h"

#define DEFAULT_NAMES "compose.yaml compose.yml docker-compose.yaml docker-compose.yml"

/* What one look-up of a node costs against the limit on work. */
#define NODE_COST 8

static void merge_file(struct compose *compose, const struct document *file,
                       const struct compose_layer *layer, int depth);

bool compose_recognize(const struct document *manifest)
{
    for (const struct document *each = manifest; each; each = each->next)
        if (compose_key(each->root, "services").key || compose_key(each->root, "include").key)
            return true;
    return false;
}

static bool failed(const struct compose *compose)
{
    return compose->failure->code < 0;
}

/* Returns false once there is a failure, this one or an earlier one. */
static bool spend_on(struct compose *compose, const struct node *node, size_t nodes)
{
    if (!expansion_spend(compose->expansion, nodes * NODE_COST))
        manifest_fail(node, "%s", compose->expansion->failure);
    return !failed(compose);
}

/* Takes `path`, which then lives as long as the services. */
static const char *keep_path(struct compose *compose, char *path)
{
    strlist_push(&compose->services->paths, path);
    return path;
}

/* Takes `dir` too. */
static struct compose_layer open_layer(struct compose *compose, char *dir)
{
    struct variables *environment = xcalloc(1, sizeof(*environment));

    *ARRAY_PUSH(compose->environments, compose->environment_count) = environment;
    *environment = (struct variables){.expansion = compose->expansion, .compose = true};
    if (!failed(compose))
        compose->failure->code = dotenv_load(dir, environment, compose->failure->error);
    return (struct compose_layer){keep_path(compose, dir), environment};
}

static char *resolve(const struct compose_layer *layer, const struct node *path)
{
    AUTO_FREE char *written = compose_interpolate(layer, path);

    return source_resolve(layer->dir, written);
}

/* Reads the file that `node` names, once. Returns NULL after a failure. */
static const struct document *load_file(struct compose *compose, const struct compose_layer *layer,
                                        const struct node *node)
{
    AUTO_FREE char *path = resolve(layer, node);
    AUTO_TEXT struct text text = {0};
    struct error cause;

    for (size_t i = 0; i < compose->file_count; i++)
        if (same_string(compose->files[i]->name, path))
            return compose->files[i];
    if (compose->file_count >= COMPOSE_MAX_FILES)
        manifest_fail(node, "more files than the limit of %d", COMPOSE_MAX_FILES);
    else if (source_read_regular(path, &text, &cause) < 0)
        manifest_fail(node, "%s", cause.text);
    if (!spend_on(compose, node, text.length / NODE_COST))
        return NULL;

    struct document *manifest =
        manifest_parse(keep_path(compose, TAKE(path)), text_string(&text), compose->failure);

    if (manifest)
        *ARRAY_PUSH(compose->files, compose->file_count) = manifest;
    return manifest;
}

static const struct node *services_of(const struct node *root)
{
    struct field entry = compose_key(root, "services");

    return manifest_expect(entry, NODE_MAP) ? entry.value : NULL;
}

/* Finds what a service extends, and turns `layer` to its file. NULL after a failure. */
static const struct node *find_extended(struct compose *compose, struct compose_layer *layer,
                                        struct field extends, int depth)
{
    const struct node *file = compose_key(extends.value, "file").value;
    const struct node *named = compose_key(extends.value, "service").value ?: extends.value;
    AUTO_FREE char *name = compose_interpolate(layer, named);
    const struct document *base = extends.key->document;

    if (depth >= COMPOSE_MAX_DEPTH)
        manifest_fail(extends.key, "extends loops, or passes the limit of %d levels",
                      COMPOSE_MAX_DEPTH);
    if (!manifest_is_null(file) && (base = load_file(compose, layer, file)))
        layer->dir = keep_path(compose, source_dir(base->name));
    if (!base || failed(compose))
        return NULL;

    const struct node *services = services_of(base->root);
    struct field found = manifest_get(services, name);

    if (!found.key)
        manifest_fail(extends.key, "%s has no service \"%.100s\" to extend", base->name,
                      named->text);
    else if (spend_on(compose, extends.key, services->count / NODE_COST) &&
             manifest_expect(found, NODE_MAP))
        return found.value;
    return NULL;
}

static void merge_service(struct compose *compose, struct compose_draft *draft,
                          const struct compose_layer *layer, const struct node *definition,
                          int depth)
{
    struct field extends = compose_key(definition, "extends");
    struct compose_layer base = *layer;
    const struct node *extended;

    if (!spend_on(compose, definition, definition->total_nodes))
        return;
    if (!manifest_is_null(extends.value) &&
        (extended = find_extended(compose, &base, extends, depth)))
        merge_service(compose, draft, &base, extended, depth + 1);
    compose_draft_merge(draft, layer, definition);
}

static struct compose_draft *find_draft(struct compose *compose, const struct node *key)
{
    array_for_each(known, compose->drafts, compose->draft_count)
        if (same_string(known->name, key->text))
            return known;
    if (compose->services->count + compose->draft_count >= SERVICES_MAX)
        manifest_fail(key, "more services than the limit of %d", SERVICES_MAX);

    struct compose_draft *draft = ARRAY_PUSH(compose->drafts, compose->draft_count);

    draft->name = key->text;
    return draft;
}

static void merge_services(struct compose *compose, const struct compose_layer *layer,
                           const struct node *services)
{
    AUTO_STRLIST struct strlist names = {0};

    if (services)
        manifest_keys(services, &names);
    if (services && names.count > SERVICES_MAX)
        manifest_fail(services, "more services than the limit of %d", SERVICES_MAX);
    strlist_for_each(name, &names) {
        struct field entry = manifest_get(services, name);
        struct compose_draft *draft = find_draft(compose, entry.key);

        if (!spend_on(compose, entry.key, names.count / NODE_COST + 1))
            return;
        if (entry.value->tag != NODE_UNTAGGED)
            compose_draft_clear(draft);
        if (!draft->place.line)
            draft->place = manifest_place(entry.key);
        if (entry.value->tag == NODE_RESET)
            draft->place.line = 0;
        else if (manifest_expect(entry, NODE_MAP))
            merge_service(compose, draft, layer, entry.value, 0);
    }
}

/* An item is a path, or a mapping with one path or several. It has its own directory and .env. */
static void merge_included(struct compose *compose, const struct compose_layer *layer,
                           const struct node *item, int depth)
{
    const struct node *paths = compose_key(item, "path").value ?: item;
    bool is_list = paths->kind == NODE_LIST;
    struct compose_layer included = {0};

    if (depth >= COMPOSE_MAX_DEPTH || compose->environment_count >= COMPOSE_MAX_FILES)
        manifest_fail(item, "include loops, or passes the limit of %d levels or %d files",
                      COMPOSE_MAX_DEPTH, COMPOSE_MAX_FILES);
    for (size_t i = 0; i < (is_list ? paths->count : 1) && !failed(compose); i++) {
        const struct document *file = load_file(compose, layer, is_list ? paths->items[i] : paths);

        if (!file)
            return;
        if (i == 0) {
            const struct node *dir = compose_key(item, "project_directory").value;

            included = open_layer(compose, manifest_is_null(dir) ? source_dir(file->name)
                                                                 : resolve(layer, dir));
        }
        merge_file(compose, file, &included, depth + 1);
    }
}

static void merge_file(struct compose *compose, const struct document *file,
                       const struct compose_layer *layer, int depth)
{
    for (; file; file = file->next) {
        struct field include = compose_key(file->root, "include");

        if (!file->root || !spend_on(compose, file->root, file->root->total_nodes / NODE_COST + 1))
            continue;
        if (manifest_expect(include, NODE_LIST))
            for (size_t i = 0; i < include.value->count; i++)
                merge_included(compose, layer, include.value->items[i], depth);
        merge_services(compose, layer, services_of(file->root));
    }
}

static bool stands_alone(const struct document *manifest)
{
    const struct node *services = services_of(manifest->root);

    for (size_t i = 1; services && i < services->count; i += 2)
        if (!manifest_get(services->items[i], "image").key &&
            !manifest_get(services->items[i], "build").key &&
            !manifest_get(services->items[i], "extends").key)
            return false;
    return true;
}

/* A hook that passes every compose.yaml of a repository does not mean them to be merged. */
static bool starts_project(const struct compose *compose, const struct document *manifest)
{
    AUTO_FREE char *dir = source_dir(manifest->name);

    return !compose->root.dir ||
           (word_in(basename(manifest->name), DEFAULT_NAMES) &&
            !source_same_file(dir, compose->root.dir) && stands_alone(manifest));
}

void compose_add(struct compose *compose, struct document *manifest)
{
    if (starts_project(compose, manifest)) {
        compose_finish(compose);
        compose->root = open_layer(compose, source_dir(manifest->name));
    }
    compose->last = *ARRAY_PUSH(compose->files, compose->file_count) = manifest;
    merge_file(compose, manifest, &compose->root, 0);
}

void compose_finish(struct compose *compose)
{
    if (compose->last && !compose->draft_count && !failed(compose))
        compose->failure->code = error_set(compose->failure->error, EINVAL,
                                           "%s: the project has no service", compose->last->name);
    array_for_each(draft, compose->drafts, compose->draft_count) {
        if (!failed(compose))
            compose_draft_finish(draft, compose->services);
        compose_draft_clear(draft);
    }
    array_for_each(file, compose->files, compose->file_count)
        manifest_free(file);
    array_for_each(environment, compose->environments, compose->environment_count) {
        variables_free(*environment);
        free(*environment);
    }
    free(compose->drafts);
    free(compose->files);
    free(compose->environments);
    compose->services->project_count++;
    *compose = (struct compose){compose->services, compose->expansion, .failure = compose->failure};
}
