#include "subjects/agents/settings.h"

#include <string.h>

#include "policy/layer.h"
#include "policy/profiles.h"
#include "policy/reader.h"
#include "subjects/files/files.h"
#include "subjects/git/git.h"

enum key {
    KEY_PROGRAM,
    KEY_STATE,
    KEY_GIT_STATE,
    KEY_ARGUMENTS,
    KEY_VARIABLES,
    KEY_FILES,
    KEYS,
};

static const char *const keys[KEYS] = {"program",   "state",     "git-state",
                                       "arguments", "variables", "files"};
static const struct map_shape shape = {"an agent", keys, KEYS, MAP_INNER};

/* Without a layer, as for each agent but the one that starts, these two only check. */
static int read_list(const struct reader *reader, const struct policy_layer *layer,
                     const struct field *field, const struct setting *setting)
{
    struct node_span span;
    int r = reader_list(reader, field, NODE_SCALAR, &span);

    for (size_t i = 0; r == 0 && layer && i < span.count; i++)
        r = reader_locate(reader, span.items[i],
                          layer_apply(layer, setting, span.items[i]->text, reader->error));
    return r;
}

static int read_pairs(const struct reader *reader, const struct policy_layer *layer,
                      const struct field *field, const struct setting *setting)
{
    const struct node *map = field->value;

    if (field->key && map->kind != NODE_MAP)
        return reader_error(reader, field->key, "%s: expected a map", field->key->text);
    for (size_t i = 0; field->key && i < map->count; i += 2) {
        const char *name = map->items[i]->text, *value = map->items[i + 1]->text;

        if (!name || !value || !*name || name[strspn(name, ALNUM "._-/")] || strstr(name, ".."))
            return reader_error(reader, map->items[i],
                                "%s: expected a plain name without \"..\", and a text",
                                field->key->text);
        if (layer)
            strlist_push(values_of(&layer->policy->values, setting),
                         xasprintf("%s=%s", name, value));
    }
    return 0;
}

static int read_agent(const struct reader *reader, const struct policy_layer *layer,
                      const struct node *map)
{
    struct field fields[KEYS];
    const char *program = "";
    int r = reader_map(reader, map, &shape, fields);

    if (r == 0)
        r = reader_text(reader, fields[KEY_PROGRAM], &program);
    if (r < 0)
        return r;
    if (!*program || strchr(program, '/'))
        return reader_error(reader, map, "an agent needs a \"program\": a name without a slash");
    if (same_string(program, layer->policy->program ?: ""))
        values_set(&layer->policy->values, &agent_name_setting, xstrdup(program));
    else
        layer = NULL;
    r = read_list(reader, layer, &fields[KEY_STATE], &write_allow_setting);
    if (r == 0)
        r = read_list(reader, layer, &fields[KEY_GIT_STATE], &git_writable_setting);
    if (r == 0)
        r = read_list(reader, layer, &fields[KEY_ARGUMENTS], &agent_arguments_setting);
    if (r == 0)
        r = read_pairs(reader, layer, &fields[KEY_VARIABLES], &agent_variables_setting);
    return r < 0 ? r : read_pairs(reader, layer, &fields[KEY_FILES], &agent_files_setting);
}

static int read_agents(const struct reader *reader, const struct policy_layer *layer,
                       const struct field *field)
{
    struct node_span maps;
    int r = reader_list(reader, field, NODE_MAP, &maps);

    for (size_t i = 0; r == 0 && i < maps.count; i++)
        r = read_agent(reader, layer, maps.items[i]);
    return r;
}

static const struct node *value_of(const struct node *map, const char *key)
{
    for (size_t i = 0; i < map->count; i += 2)
        if (same_string(map->items[i]->text, key))
            return map->items[i + 1];
    abort();
}

/* Every `run` asks, so this reads the one profile, and none that it extends. */
const char *agents_profile_for(const char *program)
{
    const char *text = profile_find(AGENT_PROFILE)->text;
    CLEANUP(document_free) struct document document = {.name = AGENT_PROFILE};

    if (!strstr(text, program))
        return NULL;
    if (document_parse(&document, text, strlen(text), false, &(struct error){0}) < 0)
        abort();

    const struct node *agents = value_of(document.root, agents_setting.name);

    for (size_t i = 0; i < agents->count; i++)
        if (same_string(value_of(agents->items[i], keys[KEY_PROGRAM])->text, program))
            return AGENT_PROFILE;
    return NULL;
}

#define LIST "{'$ref': '#/definitions/optional'}"
#define PAIRS                                                                                      \
    "{'type': 'object', 'additionalProperties': {'type': ['string', 'number', 'boolean']}}"
#define AGENT                                                                                      \
    "{'type': 'object', 'required': ['program'], 'additionalProperties': false, 'properties': "    \
    "{'<<': {}, 'program': {'type': 'string'}, 'state': " LIST ", 'git-state': " LIST              \
    ", 'arguments': " LIST ", 'variables': " PAIRS ", 'files': " PAIRS "}}"

const struct setting agents_setting = {
    .name = "agents",
    .form = SETTING_NODE,
    .help = "Coding agents, each with what it gets when it is the command of `run`.",
    .schema = "{'anyOf': [{'type': 'null'}, " AGENT ", {'type': 'array', 'items': " AGENT "}]}",
    .read = read_agents,
};

const struct setting agent_name_setting = {.name = "agents.name", .form = SETTING_FACT};
const struct setting agent_arguments_setting = {
    .name = "agents.arguments", .form = SETTING_FACT, .keeps_repeats = true};
const struct setting agent_variables_setting = {
    .name = "agents.variables", .form = SETTING_FACT, .is_secret = true};
const struct setting agent_files_setting = {.name = "agents.files", .form = SETTING_FACT};
const struct setting agent_folder_setting = {.name = "agents.folder", .form = SETTING_FACT};
