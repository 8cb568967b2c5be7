#include "initlint/manifest.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "formats/json_tree.h"
#include "initlint/shell.h"

typedef int compare_keys_t(const char *, const char *);

static bool is_json(const char *path, const char *text)
{
    text += strspn(text, " \t\n");
    return ends_with(path, ".json") || ((*text == '{' || *text == '[') &&
                                        !ends_with(path, ".yml") && !ends_with(path, ".yaml"));
}

struct manifest *manifest_parse(const char *path, const char *text,
                                struct manifest_failure *failure)
{
    AUTO_MANIFEST struct manifest *manifest = xcalloc(1, sizeof(*manifest));

    manifest->failure = failure;
    if (failure->code == 0)
        failure->code = (is_json(path, text) ? json_tree_parse : document_parse_stream)(
            path, text, &manifest->document, failure->error);
    return failure->code < 0 ? NULL : TAKE(manifest);
}

void manifest_free(struct manifest **manifest)
{
    if (*manifest)
        document_free(&(*manifest)->document);
    free(TAKE(*manifest));
}

void manifest_fail(const struct manifest *manifest, const struct node *node, const char *format,
                   ...)
{
    struct manifest_failure *failure = manifest->failure;
    struct error cause;
    va_list arguments;

    if (failure->code < 0)
        return;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof(cause.text), format, arguments);
    va_end(arguments);
    failure->code =
        document_error(&manifest->document, node->line, failure->error, "%s", cause.text);
}

struct place manifest_place(const struct manifest *manifest, const struct node *node)
{
    return (struct place){manifest->document.name, (int)node->line};
}

static bool is_merge_key(const struct node *key)
{
    return key->plain && same_string(key->text, "<<");
}

static struct manifest_entry find(const struct manifest *manifest, const struct node *map,
                                  const char *key, compare_keys_t *compare);

/* Of several merged mappings, the first that has the key wins. */
static struct manifest_entry find_merged(const struct manifest *manifest, const struct node *merged,
                                         const char *key, compare_keys_t *compare)
{
    struct manifest_entry found = find(manifest, merged, key, compare);

    if (merged->kind == NODE_SCALAR)
        manifest_fail(manifest, merged, "this is merged with <<, so it must be a mapping");
    for (size_t i = 0; merged->kind == NODE_LIST && i < merged->count && !found.key; i++)
        found = find(manifest, merged->items[i], key, compare);
    return found;
}

static struct manifest_entry find(const struct manifest *manifest, const struct node *map,
                                  const char *key, compare_keys_t *compare)
{
    struct manifest_entry found = {0};

    if (!map || map->kind != NODE_MAP)
        return found;
    for (size_t i = 0; i + 1 < map->count; i += 2) {
        if (map->items[i]->kind != NODE_SCALAR || compare(map->items[i]->text, key) != 0)
            continue;
        if (found.key)
            manifest_fail(manifest, map->items[i], "\"%.100s\" is already set on line %u", key,
                          found.key->line);
        found = (struct manifest_entry){map->items[i], map->items[i + 1]};
    }
    for (size_t i = 0; i + 1 < map->count && !found.key; i += 2)
        if (is_merge_key(map->items[i]))
            found = find_merged(manifest, map->items[i + 1], key, compare);
    return found;
}

struct manifest_entry manifest_get(const struct manifest *manifest, const struct node *map,
                                   const char *key)
{
    return find(manifest, map, key, strcmp);
}

struct manifest_entry manifest_get_any_case(const struct manifest *manifest, const struct node *map,
                                            const char *key)
{
    return find(manifest, map, key, strcasecmp);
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

bool manifest_expect(const struct manifest *manifest, struct manifest_entry entry,
                     enum node_kind kind)
{
    static const char *const names[] = {
        [NODE_SCALAR] = "a single value",
        [NODE_LIST] = "a list",
        [NODE_MAP] = "a mapping",
    };

    if (manifest_is_null(entry.value))
        return false;
    if (entry.value->kind != kind)
        manifest_fail(manifest, entry.key, "%.100s must be %s", entry.key->text, names[kind]);
    return entry.value->kind == kind;
}

bool manifest_boolean(const struct manifest *manifest, struct manifest_entry entry,
                      const char *text)
{
    AUTO_FREE char *word = xstrdup(text);

    for (char *at = word; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (word_in(word, "true yes y on"))
        return true;
    if (*word && !word_in(word, "false no n off"))
        manifest_fail(manifest, entry.key, "%s must be true or false", entry.key->text);
    return false;
}
