#include "formats/json_tree.h"

#include <string.h>

#include "base/alloc.h"
#include "base/json.h"

/* Walks text that json-c has accepted, so it need not check the punctuation. */
struct walker {
    const char *at, *end;
    unsigned line;
    json_tokener *tokener;
    struct document *document;
};

static void advance(struct walker *walker, size_t count)
{
    for (; count && *walker->at; count--)
        walker->line += *walker->at++ == '\n';
}

static void skip_punctuation(struct walker *walker)
{
    advance(walker, strspn(walker->at, " \t\r\n\v\f,:"));
}

static json_object *parse_here(struct walker *walker)
{
    json_tokener_reset(walker->tokener);
    return json_tokener_parse_ex(walker->tokener, walker->at, walker->end - walker->at + 1);
}

static const struct node *read_value(struct walker *walker)
{
    struct node *node = document_add_node(walker->document, NODE_SCALAR, walker->line);

    if (*walker->at != '[' && *walker->at != '{') {
        AUTO_JSON json_object *value = parse_here(walker);

        node->plain = !json_object_is_type(value, json_type_string);
        node->text = xstrdup(value ? json_object_get_string(value) : "null");
        advance(walker, json_tokener_get_parse_end(walker->tokener) ?: 1);
        return node;
    }
    node->kind = *walker->at++ == '[' ? NODE_LIST : NODE_MAP;
    for (skip_punctuation(walker); !strchr("]}", *walker->at); skip_punctuation(walker)) {
        const struct node *item = read_value(walker);

        *ARRAY_PUSH(node->items, node->count) = item;
        node->total_nodes += item->total_nodes;
    }
    advance(walker, 1);
    return node;
}

static int validate(struct walker *walker, struct error *error)
{
    json_tokener_set_flags(walker->tokener, JSON_TOKENER_STRICT);
    json_object_put(parse_here(walker));
    json_tokener_set_flags(walker->tokener, 0);

    enum json_tokener_error failure = json_tokener_get_error(walker->tokener);

    if (failure == json_tokener_success)
        return 0;
    advance(walker, json_tokener_get_parse_end(walker->tokener));
    if (failure == json_tokener_error_depth)
        return document_error(walker->document, walker->line, error,
                              "the nesting is deeper than the limit of %d levels",
                              DOCUMENT_DEPTH_MAX);
    return document_error(walker->document, walker->line, error, "not valid JSON: %s",
                          json_tokener_error_desc(failure));
}

int json_tree_parse(struct document *document, const char *text, struct error *error)
{
    json_tokener *tokener = must_exist(json_tokener_new_ex(DOCUMENT_DEPTH_MAX));
    struct walker walker = {text, text + strlen(text), 1, tokener, document};
    int code = validate(&walker, error);

    skip_punctuation(&walker);
    document->root = code < 0 ? NULL : read_value(&walker);
    json_tokener_free(tokener);
    return code;
}
