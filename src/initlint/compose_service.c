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

struct field compose_key(const struct node *map, const char *key)
{
    struct field entry = manifest_get_any_case(map, key);

    if (entry.key && !same_string(entry.key->text, key))
        manifest_fail(entry.key, "Compose spells this key \"%s\"", key);
    return entry;
}

static char *interpolate(const struct compose_layer *layer, const struct node *scalar, bool strict)
{
    struct variables variables = *layer->environment;

    if (scalar->kind != NODE_SCALAR) {
        manifest_fail(scalar, "expected a single value here");
        return xstrdup("");
    }
    variables.strict = strict;

    char *text = variables_expand(&variables, scalar->text);

    if (variables.expansion->failure)
        manifest_fail(scalar, "%s", variables.expansion->failure);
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
static struct field find_field(const struct node *map, enum compose_field field, bool *clears)
{
    for (const char *const *key = field_paths[field];; key++) {
        struct field entry = compose_key(map, *key);

        *clears |= entry.key && entry.value->tag != NODE_UNTAGGED;
        if (!entry.key || entry.value->tag == NODE_RESET)
            return (struct field){0};
        if (!key[1])
            return entry;
        /* "build: DIR" is short for its context. */
        if (same_string(*key, "build") && entry.value->kind == NODE_SCALAR)
            return field == COMPOSE_CONTEXT ? entry : (struct field){0};
        if (!manifest_expect(entry, NODE_MAP))
            return (struct field){0};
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

static void merge_arguments(struct compose_draft *draft, const struct compose_layer *layer,
                            struct field args)
{
    const struct node *given = args.value;
    AUTO_STRLIST struct strlist names = {0};

    for (size_t i = 0; given->kind == NODE_LIST && i < given->count; i++) {
        AUTO_FREE char *word = interpolate_leniently(draft, layer, given->items[i]);
        char *value = word;
        const char *name = strsep(&value, "=");

        set_argument(draft, layer, name, value);
    }
    if (given->kind != NODE_LIST && manifest_expect(args, NODE_MAP))
        manifest_keys(given, &names);
    strlist_for_each(name, &names) {
        if (!expansion_spend(layer->environment->expansion, given->total_nodes)) {
            manifest_fail(given, "%s", layer->environment->expansion->failure);
            return;
        }

        const struct node *node = manifest_get(given, name).value;
        bool is_unset = manifest_is_null(node) || node->tag == NODE_RESET;
        AUTO_FREE char *value = is_unset ? NULL : interpolate_leniently(draft, layer, node);

        set_argument(draft, layer, name, value);
    }
}

void compose_draft_merge(struct compose_draft *draft, const struct compose_layer *layer,
                         const struct node *definition)
{
    for (enum compose_field field = 0; field < COMPOSE_FIELDS; field++) {
        struct compose_setting *setting = &draft->settings[field];
        bool clears = false;
        struct field entry = find_field(definition, field, &clears);

        /* For these two, null means the image's own. Elsewhere it changes nothing. */
        if (clears || (entry.key && (field == COMPOSE_ENTRYPOINT || field == COMPOSE_COMMAND)))
            *setting = (struct compose_setting){0};
        if (clears && field == COMPOSE_ARGS)
            variables_free(&draft->build_arguments);
        if (manifest_is_null(entry.value))
            continue;
        if (field == COMPOSE_ARGS)
            merge_arguments(draft, layer, entry);
        else if (field != COMPOSE_BUILD || !setting->entry.key)
            *setting = (struct compose_setting){*layer, entry};
    }
}

void compose_draft_clear(struct compose_draft *draft)
{
    variables_free(&draft->build_arguments);
    *draft = (struct compose_draft){.name = draft->name, .place = draft->place};
}

/* NULL if the setting is absent or empty. */
static char *text_of(const struct compose_setting *setting)
{
    AUTO_FREE char *text = manifest_expect(setting->entry, NODE_SCALAR)
                               ? compose_interpolate(&setting->layer, setting->entry.value)
                               : NULL;

    return text && *text ? TAKE(text) : NULL;
}

static void read_words(struct compose_draft *draft, enum compose_field field,
                       struct service_words *words)
{
    const struct compose_setting *setting = &draft->settings[field];
    const struct node *value = setting->entry.value;

    words->place = manifest_place(setting->entry.key);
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
    if (!manifest_expect(setting->entry, NODE_SCALAR))
        return NULL;

    AUTO_FREE char *image = interpolate(&setting->layer, setting->entry.value, false);

    return xstrndup(*image ? image : setting->entry.value->text, SOURCE_MAX_NAME_BYTES);
}

static void read_build(struct compose_draft *draft, struct service_build *build)
{
    const struct compose_setting *settings = draft->settings, *held = &settings[COMPOSE_INLINE];

    if (!settings[COMPOSE_BUILD].entry.key)
        return;

    AUTO_FREE char *context = text_of(&settings[COMPOSE_CONTEXT]);
    AUTO_FREE char *dockerfile = text_of(&settings[COMPOSE_DOCKERFILE]);
    const struct compose_layer *layer = &settings[context ? COMPOSE_CONTEXT : COMPOSE_BUILD].layer;

    build->place = manifest_place(settings[COMPOSE_BUILD].entry.key);
    build->target = text_of(&settings[COMPOSE_TARGET]);
    build->target_place = manifest_place(settings[COMPOSE_TARGET].entry.key);
    build->arguments.values = TAKE(draft->build_arguments.values);
    build->arguments.expansion = layer->environment->expansion;
    if (manifest_expect(held->entry, NODE_SCALAR)) {
        build->inline_text = interpolate_leniently(draft, &held->layer, held->entry.value);
        build->inline_place = manifest_place(held->entry.value);
        /* A block's text starts below its "|". */
        build->inline_place.line += strchr(build->inline_text, '\n') != NULL;
    }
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
        manifest_fail(setting->entry.key, "%s must be a number", setting->entry.key->text);
    return number >= 1;
}

static struct place find_missing_limit(const struct compose_draft *draft)
{
    const struct compose_setting *plain = &draft->settings[COMPOSE_PIDS_LIMIT];
    const struct compose_setting *deployed = &draft->settings[COMPOSE_DEPLOY_PIDS];

    if (is_positive(plain) || is_positive(deployed))
        return (struct place){0};
    if (plain->entry.key)
        return manifest_place(plain->entry.key);
    return deployed->entry.key ? manifest_place(deployed->entry.key) : draft->place;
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
    if (init_text && manifest_boolean(init->entry, init_text))
        service->init = manifest_place(init->entry.key);
    if (pid_mode && !same_string(pid_mode, "private"))
        service->shared_pids = manifest_place(settings[COMPOSE_PID].entry.key);
    service->uses_environment = draft->uses_environment;
}
