#include "initlint/manifest.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "formats/json_tree.h"

struct document *manifest_parse(const char *path, const char *text, struct failure *failure)
{
    AUTO_MANIFEST struct document *manifest = xcalloc(1, sizeof(*manifest));
    const char *suffix = strrchr(path, '.') ?: "";
    char first = text[strspn(text, " \t\n")];
    bool is_json = same_string(suffix, ".json") ||
                   ((first == '{' || first == '[') && !word_in(suffix, ".yml .yaml"));

    *manifest = (struct document){.name = path, .failure = failure};
    if (failure->code == 0)
        failure->code = is_json
                            ? json_tree_parse(manifest, text, failure->error)
                            : document_parse(manifest, text, strlen(text), true, failure->error);
    return failure->code < 0 ? NULL : TAKE(manifest);
}

void manifest_free(struct document **manifest)
{
    if (*manifest)
        document_free(*manifest);
    free(TAKE(*manifest));
}

void manifest_fail(const struct node *node, const char *format, ...)
{
    struct failure *failure = node->document->failure;
    va_list arguments;

    va_start(arguments, format);
    AUTO_FREE char *cause = xvasprintf(format, arguments);
    va_end(arguments);
    if (failure->code == 0)
        failure->code = document_error(node->document, node->line, failure->error, "%s", cause);
}

struct place manifest_place(const struct node *node)
{
    return node ? (struct place){node->document->name, (int)node->line} : (struct place){0};
}

static bool is_merge_key(const struct node *key)
{
    return key->plain && same_string(key->text, "<<");
}

static struct field find(const struct node *map, const char *key,
                         int (*compare)(const char *, const char *))
{
    struct field found = {0};

    if (!map || map->kind != NODE_MAP)
        return found;
    for (size_t i = 0; i + 1 < map->count; i += 2) {
        if (map->items[i]->kind != NODE_SCALAR || compare(map->items[i]->text, key) != 0)
            continue;
        if (found.key)
            manifest_fail(map->items[i], "\"%.100s\" is already set on line %u", key,
                          found.key->line);
        found = (struct field){map->items[i], map->items[i + 1]};
    }
    /* Of several merged mappings, the first that has the key wins. */
    for (size_t i = 0; i + 1 < map->count && !found.key; i += 2) {
        const struct node *merged = map->items[i + 1];

        if (!is_merge_key(map->items[i]))
            continue;
        if (merged->kind == NODE_SCALAR)
            manifest_fail(merged, "this is merged with <<, so it must be a mapping");
        found = find(merged, key, compare);
        for (size_t j = 0; merged->kind == NODE_LIST && j < merged->count && !found.key; j++)
            found = find(merged->items[j], key, compare);
    }
    return found;
}

struct field manifest_get(const struct node *map, const char *key)
{
    return find(map, key, strcmp);
}

struct field manifest_get_any_case(const struct node *map, const char *key)
{
    return find(map, key, strcasecmp);
}

void manifest_keys(const struct node *map, struct strlist *keys)
{
    for (size_t i = 0; map->kind == NODE_LIST && i < map->count; i++)
        manifest_keys(map->items[i], keys);
    for (size_t i = 0; map->kind == NODE_MAP && i + 1 < map->count; i += 2) {
        if (is_merge_key(map->items[i]))
            manifest_keys(map->items[i + 1], keys);
        else if (map->items[i]->kind == NODE_SCALAR)
            strlist_add(keys, map->items[i]->text);
    }
}

bool manifest_is_null(const struct node *node)
{
    return !node || (node->plain && (!*node->text || word_in(node->text, "~ null Null NULL")));
}

bool manifest_expect(struct field entry, enum node_kind kind)
{
    static const char *const names[] = {
        [NODE_SCALAR] = "a single value",
        [NODE_LIST] = "a list",
        [NODE_MAP] = "a mapping",
    };

    if (manifest_is_null(entry.value))
        return false;
    if (entry.value->kind != kind)
        manifest_fail(entry.key, "%.100s must be %s", entry.key->text, names[kind]);
    return entry.value->kind == kind;
}

bool manifest_boolean(struct field entry, const char *text)
{
    if (*text && !word_matches(text, "true yes y on false no n off", FNM_CASEFOLD))
        manifest_fail(entry.key, "%s must be true or false", entry.key->text);
    return word_matches(text, "true yes y on", FNM_CASEFOLD);
}
