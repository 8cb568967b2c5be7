#include "initlint/compose_service.h"

#include <string.h>

#include "base/alloc.h"
#include "initlint/shell.h"

static const char *const field_paths[COMPOSE_FIELDS][5] = {
    [COMPOSE_IMAGE] = {"image"},
    [COMPOSE_BUILD] = {"build"},
    [COMPOSE_CONTEXT] = {"build", "context"},
    [COMPOSE_DOCKERFILE] = {"build", "dockerfile"},
    [COMPOSE_INLINE] = {"build", "dockerfile_inline"},
    [COMPOSE_TARGET] = {"build", "target"},
    [COMPOSE_ARGS] = {"build", "args"},
    [COMPOSE_ENTRYPOINT] = {"entrypoint"},
    [COMPOSE_COMMAND] = {"command"},
    [COMPOSE_INIT] = {"init"},
    [COMPOSE_PID] = {"pid"},
    [COMPOSE_PIDS_LIMIT] = {"pids_limit"},
    [COMPOSE_DEPLOY_PIDS] = {"deploy", "resources", "limits", "pids"},
    [COMPOSE_PROVIDER] = {"provider"},
};

struct manifest_entry compose_key(const struct manifest *manifest, const struct node *map,
                                  const char *key)
{
    struct manifest_entry entry = manifest_get_any_case(manifest, map, key);

    if (entry.key && !same_string(entry.key->text, key))
        manifest_fail(manifest, entry.key, "Compose spells this key \"%s\"", key);
    return entry;
}

static char *interpolate(const struct compose_layer *layer, const struct node *scalar, bool strict)
{
    struct variables variables = *layer->environment;

    if (scalar->kind != NODE_SCALAR) {
        manifest_fail(layer->manifest, scalar, "expected a single value here");
        return xstrdup("");
    }
    variables.strict = strict;

    char *text = variables_expand(&variables, scalar->text);

    if (variables.expansion->failure)
        manifest_fail(layer->manifest, scalar, "%s", variables.expansion->failure);
    return text;
}

char *compose_interpolate(const struct compose_layer *layer, const struct node *scalar)
{
    return interpolate(layer, scalar, true);
}

/* For values that often need secrets or release tags, which a lint run does not have. */
static char *interpolate_leniently(struct compose_draft *draft, const struct compose_layer *layer,
                                   const struct node *scalar)
{
    draft->uses_environment |= scalar->text && strchr(scalar->text, '$');
    return interpolate(layer, scalar, false);
}

/* Finds a field in one definition. Sets `*clears` if a tag discards what earlier layers said. */
static struct manifest_entry find_field(const struct manifest *manifest, const struct node *map,
                                        enum compose_field field, bool *clears)
{
    for (const char *const *key = field_paths[field];; key++) {
        struct manifest_entry entry = compose_key(manifest, map, *key);

        *clears |= entry.key && entry.value->tag != NODE_UNTAGGED;
        if (!entry.key || entry.value->tag == NODE_RESET)
            return (struct manifest_entry){0};
        if (!key[1])
            return entry;
        /* "build: DIR" is short for its context. */
        if (same_string(*key, "build") && entry.value->kind == NODE_SCALAR)
            return field == COMPOSE_CONTEXT ? entry : (struct manifest_entry){0};
        if (!manifest_expect(manifest, entry, NODE_MAP))
            return (struct manifest_entry){0};
        map = entry.value;
    }
}

/* An argument without a value takes the environment's, or else the Dockerfile's default. */
static void set_argument(struct compose_draft *draft, const struct compose_layer *layer,
                         const char *name, const char *value)
{
    draft->uses_environment |= !value;
    variables_set(&draft->build_arguments, name,
                  value ? value : variables_get(layer->environment, name));
}

static void merge_argument_list(struct compose_draft *draft, const struct compose_layer *layer,
                                const struct node *list)
{
    for (size_t i = 0; i < list->count; i++) {
        AUTO_FREE char *word = interpolate_leniently(draft, layer, list->items[i]);
        char *value = word;
        const char *name = strsep(&value, "=");

        set_argument(draft, layer, name, value);
    }
}

static void merge_argument_map(struct compose_draft *draft, const struct compose_layer *layer,
                               const struct node *map)
{
    AUTO_STRLIST struct strlist names = {0};

    manifest_keys(map, &names);
    strlist_for_each(name, &names) {
        if (!expansion_spend(layer->environment->expansion, map->total_nodes)) {
            manifest_fail(layer->manifest, map, "%s", layer->environment->expansion->failure);
            return;
        }

        const struct node *node = manifest_get(layer->manifest, map, name).value;
        bool is_unset = manifest_is_null(node) || node->tag == NODE_RESET;
        AUTO_FREE char *value = is_unset ? NULL : interpolate_leniently(draft, layer, node);

        set_argument(draft, layer, name, value);
    }
}

static void merge_field(struct compose_draft *draft, const struct compose_layer *layer,
                        const struct node *definition, enum compose_field field)
{
    struct compose_setting *setting = &draft->settings[field];
    bool clears = false;
    struct manifest_entry entry = find_field(layer->manifest, definition, field, &clears);

    /* For these two, null means the image's own. Elsewhere it changes nothing. */
    if (clears || (entry.key && (field == COMPOSE_ENTRYPOINT || field == COMPOSE_COMMAND)))
        *setting = (struct compose_setting){0};
    if (clears && field == COMPOSE_ARGS)
        variables_free(&draft->build_arguments);
    if (manifest_is_null(entry.value))
        return;
    if (field == COMPOSE_ARGS && entry.value->kind == NODE_LIST)
        merge_argument_list(draft, layer, entry.value);
    else if (field == COMPOSE_ARGS && manifest_expect(layer->manifest, entry, NODE_MAP))
        merge_argument_map(draft, layer, entry.value);
    else if (field != COMPOSE_BUILD || !setting->entry.key)
        *setting = (struct compose_setting){*layer, entry};
}

void compose_draft_merge(struct compose_draft *draft, const struct compose_layer *layer,
                         const struct node *definition)
{
    for (enum compose_field field = 0; field < COMPOSE_FIELDS; field++)
        merge_field(draft, layer, definition, field);
}

void compose_draft_clear(struct compose_draft *draft)
{
    variables_free(&draft->build_arguments);
    *draft = (struct compose_draft){.name = draft->name, .place = draft->place};
}

static struct place place_of(const struct compose_setting *setting)
{
    if (!setting->entry.key)
        return (struct place){0};
    return manifest_place(setting->layer.manifest, setting->entry.key);
}

static bool is_scalar(const struct compose_setting *setting)
{
    return manifest_expect(setting->layer.manifest, setting->entry, NODE_SCALAR);
}

/* NULL if the setting is absent or empty. */
static char *text_of(const struct compose_setting *setting)
{
    AUTO_FREE char *text =
        is_scalar(setting) ? compose_interpolate(&setting->layer, setting->entry.value) : NULL;

    return text && *text ? TAKE(text) : NULL;
}

static void read_words(struct compose_draft *draft, enum compose_field field,
                       struct service_words *words)
{
    const struct compose_setting *setting = &draft->settings[field];
    const struct node *value = setting->entry.value;

    words->place = place_of(setting);
    for (size_t i = 0; value && value->kind == NODE_LIST && i < value->count; i++)
        strlist_push(&words->words, interpolate_leniently(draft, &setting->layer, value->items[i]));
    if (value && value->kind != NODE_LIST) {
        /* Unlike a Dockerfile's shell form, a string is split into words, with no shell. */
        AUTO_FREE char *line = interpolate_leniently(draft, &setting->layer, value);

        shell_split(line, '\\', NULL, &words->words);
    }
}

/* The tag of an image is often a variable; the text as written still tells images apart. */
static char *read_image(const struct compose_setting *setting)
{
    if (!is_scalar(setting))
        return NULL;

    AUTO_FREE char *image = interpolate(&setting->layer, setting->entry.value, false);

    return xstrndup(*image ? image : setting->entry.value->text, SOURCE_MAX_NAME_BYTES);
}

static void read_inline(struct compose_draft *draft, struct service_build *build)
{
    const struct compose_setting *setting = &draft->settings[COMPOSE_INLINE];

    if (!is_scalar(setting))
        return;
    build->inline_text = interpolate_leniently(draft, &setting->layer, setting->entry.value);
    build->inline_place = manifest_place(setting->layer.manifest, setting->entry.value);
    /* A block's text starts below its "|". */
    build->inline_place.line += strchr(build->inline_text, '\n') != NULL;
}

static void read_build(struct compose_draft *draft, struct service_build *build)
{
    const struct compose_setting *settings = draft->settings;

    if (!settings[COMPOSE_BUILD].entry.key)
        return;

    AUTO_FREE char *context = text_of(&settings[COMPOSE_CONTEXT]);
    AUTO_FREE char *dockerfile = text_of(&settings[COMPOSE_DOCKERFILE]);
    const struct compose_layer *layer = &settings[context ? COMPOSE_CONTEXT : COMPOSE_BUILD].layer;

    build->place = place_of(&settings[COMPOSE_BUILD]);
    build->target = text_of(&settings[COMPOSE_TARGET]);
    build->target_place = place_of(&settings[COMPOSE_TARGET]);
    build->arguments.values = TAKE(draft->build_arguments.values);
    build->arguments.expansion = layer->environment->expansion;
    read_inline(draft, build);
    if (context && (strstr(context, "://") || starts_with(context, "git@")))
        return;
    build->context = source_resolve(layer->dir, context ? context : ".");
    if (!build->inline_text)
        build->dockerfile = source_resolve(build->context, dockerfile ? dockerfile : "Dockerfile");
}

static bool is_positive(const struct compose_setting *setting)
{
    AUTO_FREE char *text = text_of(setting);
    char *end, *kept = text;

    if (!text)
        return false;
    for (const char *at = text; *at; at++)
        if (*at != '_')
            *kept++ = *at;
    *kept = '\0';

    double number = strtod(text, &end);

    if (end == text || *end)
        manifest_fail(setting->layer.manifest, setting->entry.key, "%s must be a number",
                      setting->entry.key->text);
    return number >= 1;
}

static struct place find_missing_limit(const struct compose_draft *draft)
{
    const struct compose_setting *plain = &draft->settings[COMPOSE_PIDS_LIMIT];
    const struct compose_setting *deployed = &draft->settings[COMPOSE_DEPLOY_PIDS];

    if (is_positive(plain) || is_positive(deployed))
        return (struct place){0};
    if (plain->entry.key)
        return place_of(plain);
    return deployed->entry.key ? place_of(deployed) : draft->place;
}

void compose_draft_finish(struct compose_draft *draft, struct services *services)
{
    const struct compose_setting *settings = draft->settings, *init = &settings[COMPOSE_INIT];

    if (!draft->place.line || settings[COMPOSE_PROVIDER].entry.key)
        return;

    struct service *service = ARRAY_PUSH(services->items, services->count);
    AUTO_FREE char *init_text = text_of(init);
    AUTO_FREE char *pid_mode = text_of(&settings[COMPOSE_PID]);

    *service = (struct service){
        .noun = "service",
        .init_switch = "init: true",
        .project = services->project_count,
        .name = xstrndup(draft->name, SOURCE_MAX_NAME_BYTES),
        .place = draft->place,
        .image = read_image(&settings[COMPOSE_IMAGE]),
        .no_pids_limit = find_missing_limit(draft),
    };
    read_build(draft, &service->build);
    read_words(draft, COMPOSE_ENTRYPOINT, &service->entrypoint);
    read_words(draft, COMPOSE_COMMAND, &service->command);
    if (init_text && manifest_boolean(init->layer.manifest, init->entry, init_text))
        service->init = place_of(init);
    if (pid_mode && !same_string(pid_mode, "private"))
        service->shared_pids = place_of(&settings[COMPOSE_PID]);
    service->uses_environment = draft->uses_environment;
}
