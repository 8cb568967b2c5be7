#include "policy/reader.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "formats/invisible.h"
#include "policy/suggest.h"

static const char *const kind_names[] = {
    [NODE_SCALAR] = "text",
    [NODE_LIST] = "a list",
    [NODE_MAP] = "a mapping of keys to values",
};

int reader_locate(const struct reader *reader, const struct node *node, int result)
{
    return result < 0 ? reader_error(reader, node, "%s", reader->error->text) : result;
}

char *reader_origin(const struct reader *reader, const struct node *node)
{
    return xasprintf("%s:%u", reader->document->name, node->line);
}

bool node_is_blank(const struct node *node)
{
    return node->plain && !*node->text;
}

static bool is_null(const struct node *node)
{
    return node->plain &&
           (!*node->text || same_string(node->text, "~") || strcasecmp(node->text, "null") == 0);
}

static int unknown_key(const struct reader *reader, const struct node *key,
                       const struct map_shape *shape)
{
    struct suggestion suggestion = {.typed = key->text};
    AUTO_TEXT struct text known = {0};

    for (size_t i = 0; i < shape->count; i++) {
        if (!shape->keys[i])
            continue;
        suggestion_consider(&suggestion, shape->keys[i]);
        text_addf(&known, "%s%s", known.length ? ", " : "\n  The keys are: ", shape->keys[i]);
    }
    return reader_error(reader, key, "unknown key \"%.100s\" in %s%s", key->text, shape->what,
                        suggestion.best ? suggestion_hint(&suggestion) : text_string(&known));
}

static int set_field(const struct reader *reader, struct field *field, struct field given)
{
    if (field->key)
        return reader_error(reader, given.key, "the key \"%s\" is repeated; it is on line %u too",
                            given.key->text, field->key->line);
    *field = given;
    return 0;
}

/* A blank fits either, and a lone item stands for a list of one. */
static bool can_join(const struct node *a, const struct node *b)
{
    if (a->kind == NODE_SCALAR && b->kind == NODE_SCALAR)
        return false;
    return a->kind == b->kind || a->kind == NODE_LIST || b->kind == NODE_LIST || node_is_blank(a) ||
           node_is_blank(b);
}

static void add_items(struct node *whole, const struct node *part)
{
    if (part->kind != whole->kind && !node_is_blank(part))
        *ARRAY_PUSH(whole->items, whole->count) = part;
    for (size_t i = 0; part->kind == whole->kind && i < part->count; i++)
        *ARRAY_PUSH(whole->items, whole->count) = part->items[i];
    whole->total_text += part->total_text;
}

/* `whole` is the node that holds what the key's earlier repeats have added up to, or NULL. */
static void join(const struct reader *reader, struct field *field, struct node **whole,
                 const struct node *more)
{
    enum node_kind kind =
        field->value->kind == NODE_LIST || more->kind == NODE_LIST ? NODE_LIST : NODE_MAP;

    if (!*whole || (*whole)->kind != kind) {
        *whole = document_add_node((struct document *)reader->document, kind, field->value->line);
        add_items(*whole, field->value);
        field->value = *whole;
    }
    add_items(*whole, more);
}

static int take_field(const struct reader *reader, struct field given,
                      const struct map_shape *shape, struct field *fields, struct field *merge,
                      struct node **joined)
{
    const char *key = given.key->text;

    if (!key)
        return reader_error(reader, given.key, "a key must be text, not %s",
                            kind_names[given.key->kind]);
    if (same_string(key, "<<"))
        return set_field(reader, merge, given);
    for (size_t i = 0; i < shape->count; i++) {
        if (!shape->keys[i] || !same_string(shape->keys[i], key))
            continue;
        if (shape->place == MAP_INNER || !fields[i].key || !can_join(fields[i].value, given.value))
            return set_field(reader, &fields[i], given);
        join(reader, &fields[i], &joined[i], given.value);
        return 0;
    }
    if (shape->place == MAP_TOP && starts_with(key, "x-"))
        return 0;
    return unknown_key(reader, given.key, shape);
}

/* The map's own keys win, then those of the earlier merged map. */
static int merge_maps(const struct reader *reader, const struct field *merge,
                      const struct map_shape *shape, struct field *fields)
{
    AUTO_FREE struct field *merged = xcalloc(shape->count, sizeof(*merged));
    struct node_span maps;
    int result = reader_list(reader, merge, NODE_MAP, &maps);

    for (size_t i = 0; result == 0 && i < maps.count; i++) {
        result = reader_map(reader, maps.items[i], shape, merged);
        for (size_t key = 0; key < shape->count; key++)
            if (!fields[key].key)
                fields[key] = merged[key];
    }
    return result;
}

int reader_map(const struct reader *reader, const struct node *map, const struct map_shape *shape,
               struct field *fields)
{
    AUTO_FREE struct node **joined = xcalloc(shape->count, sizeof(struct node *));
    struct field merge = {0};

    memset(fields, 0, shape->count * sizeof(*fields));
    if (!map || node_is_blank(map))
        return 0;
    if (map->kind != NODE_MAP)
        return reader_error(reader, map, "%s must be %s, not %s", shape->what, kind_names[NODE_MAP],
                            kind_names[map->kind]);
    for (size_t i = 0; i < map->count; i += 2) {
        struct field given = {map->items[i], map->items[i + 1]};
        int result = take_field(reader, given, shape, fields, &merge, joined);

        if (result < 0)
            return result;
    }
    return merge.key ? merge_maps(reader, &merge, shape, fields) : 0;
}

int reader_text(const struct reader *reader, struct field field, const char **text)
{
    if (!field.key)
        return 0;
    if (field.value->kind != NODE_SCALAR)
        return reader_error(reader, field.key, "\"%s\" takes a single value, not %s",
                            field.key->text, kind_names[field.value->kind]);
    if (is_null(field.value))
        return reader_error(reader, field.key, "\"%s\" has no value%s", field.key->text,
                            *field.value->text ? "; put it in quotes if it is meant as text" : "");
    *text = field.value->text;
    return 0;
}

int parse_bool(const char *text, bool *value, struct error *error)
{
    if (!word_matches(text, "true yes on false no off", FNM_CASEFOLD))
        return error_set(error, EINVAL, "expected true or false, not \"%.100s\"", text);
    *value = word_matches(text, "true yes on", FNM_CASEFOLD);
    return 0;
}

int reader_bool(const struct reader *reader, struct field field, bool *value)
{
    const char *text = NULL;
    int result = reader_text(reader, field, &text);

    if (result < 0 || !text)
        return result;
    if (parse_bool(text, value, reader->error) < 0)
        return reader_error(reader, field.value, "%s: %s", field.key->text, reader->error->text);
    return 0;
}

/* Keys that patterns share, and files that extend files, multiply what one file may hold. */
static int count_items(const struct reader *reader, const struct field *field,
                       const struct node_span *span)
{
    struct reader_totals *totals = reader->totals;

    totals->items += span->count;
    if (span->count && span->items[0]->kind == NODE_SCALAR)
        totals->text += field->value->total_text;
    if (totals->items <= READER_ITEMS_MAX && totals->text <= DOCUMENT_TEXT_MAX)
        return 0;
    return reader_error(reader, field->key,
                        "the policy's lists pass the limit of %d items or %u MiB of text",
                        READER_ITEMS_MAX, DOCUMENT_TEXT_MAX >> 20);
}

int reader_list(const struct reader *reader, const struct field *field, enum node_kind kind,
                struct node_span *span)
{
    const struct node *value = field->value;
    const char *text;

    *span = (struct node_span){0};
    if (!field->key || node_is_blank(value))
        return 0;
    if (is_null(value))
        return reader_text(reader, *field, &text);
    *span = value->kind == NODE_LIST ? (struct node_span){value->items, value->count}
                                     : (struct node_span){&field->value, 1};
    for (size_t i = 0; i < span->count; i++) {
        const struct node *item = span->items[i];

        if (node_is_blank(item))
            return reader_error(reader, item, "an item of \"%s\" is empty", field->key->text);
        if (item->kind != kind)
            return reader_error(reader, item, "each item of \"%s\" must be %s, not %s",
                                field->key->text, kind_names[kind], kind_names[item->kind]);
    }
    return count_items(reader, field, span);
}

int reader_check_slips(const struct reader *reader, const struct node *item)
{
    static const struct {
        const char *text;
        const char *what;
    } slips[] = {
        {", ", "a comma, as if a list had lost its brackets"},
        {"\u00a0", "a no-break space"},
        {"\u200b", "a zero-width space"},
        {"\u2018", "a curly quote"},
        {"\u201c", "a curly quote"},
        {"\u2013", "a dash that is no hyphen"},
        {"\u2014", "a dash that is no hyphen"},
    };

    for (size_t i = 0; item->plain && i < ARRAY_SIZE(slips); i++)
        if (strstr(item->text, slips[i].text))
            return reader_error(reader, item,
                                "\"%.200s\" has %s; put it in quotes if that is meant", item->text,
                                slips[i].what);
    if (item->plain && invisible_slip_in(item->text))
        return reader_error(reader, item,
                            "\"%.200s\" is not what it seems; put it in quotes if it is meant",
                            item->text);
    return 0;
}
