/* libyaml finds the place. Its emitter would drop the comments, so the text is spliced by hand. */
#include "formats/yaml_insert.h"

#include <string.h>
#include <sys/param.h>
#include <yaml.h>

struct insertion {
    struct text *file;
    yaml_document_t document;
    const struct strlist *values;
    const struct strlist *comments;
};

/* A mark counts characters, from after the byte order mark. */
static size_t offset_of(const struct text *file, yaml_mark_t mark)
{
    const char *start = text_string(file), *at = skip_bom(start);

    for (size_t line = 0; line < mark.line && *at; at++)
        line += *at == '\n';
    for (size_t column = 0; column < mark.column && *at; column++)
        while ((*++at & 0xc0) == 0x80)
            continue;
    return at - start;
}

static void splice(struct text *file, size_t offset, const char *lines)
{
    AUTO_TEXT struct text old = *file;
    bool has_crlf = strstr(text_string(&old), "\r\n");

    offset = MIN(offset, old.length);
    *file = (struct text){0};
    text_add_bytes(file, text_string(&old), offset);
    for (; *lines; lines++) {
        text_add(file, *lines == '\n' && has_crlf ? "\r" : "");
        text_add_bytes(file, lines, 1);
    }
    text_add(file, text_string(&old) + offset);
}

void yaml_append(struct text *file, const char *lines)
{
    if (file->length && !ends_with(file->data, "\n"))
        splice(file, file->length, "\n");
    splice(file, file->length, lines);
}

/* The part of a key after its first name, or NULL. */
static const char *rest_of(const char *key)
{
    return strchr(key, '.') ? strchr(key, '.') + 1 : NULL;
}

/* Whole lines: the names that are left of the key, and then the items. */
static void add_block(struct text *out, const struct insertion *insertion, const char *key,
                      int indent)
{
    for (; key; key = rest_of(key), indent += 2)
        text_addf(out, "%*s%.*s:\n", indent, "", (int)strcspn(key, "."), key);
    for (size_t i = 0; i < insertion->values->count; i++)
        text_addf(out, "%*s- %s  # %s\n", indent, "", insertion->values->items[i],
                  insertion->comments->items[i]);
}

/* The same inside brackets. It ends on a new line, and with no `key` ready for a further item. */
static void add_flow(struct text *out, const struct insertion *insertion, const char *key,
                     int indent)
{
    if (key)
        text_addf(out, "%.*s: %s", (int)strcspn(key, "."), key, rest_of(key) ? "{" : "[");
    if (key && rest_of(key)) {
        add_flow(out, insertion, rest_of(key), indent);
        text_add(out, "}");
        return;
    }
    for (size_t i = 0; i < insertion->values->count; i++)
        text_addf(out, "\n%*s%s,  # %s", indent, "", insertion->values->items[i],
                  insertion->comments->items[i]);
    text_addf(out, "\n%*s%s", indent, "", key ? "]" : "");
}

static yaml_node_t *find(struct insertion *insertion, const yaml_node_t *map, const char *key,
                         int *column)
{
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top;
         pair++) {
        yaml_node_t *name = yaml_document_get_node(&insertion->document, pair->key);

        *column = (int)name->start_mark.column;
        if (name->type == YAML_SCALAR_NODE && name->data.scalar.length == strcspn(key, ".") &&
            starts_with(key, (char *)name->data.scalar.value))
            return yaml_document_get_node(&insertion->document, pair->value);
    }
    return NULL;
}

/* The start of the line after a block's last scalar or bracket, and so before what follows it. */
static size_t line_after(struct insertion *insertion, const yaml_node_t *node)
{
    const struct text *file = insertion->file;

    if (node->type == YAML_MAPPING_NODE && node->data.mapping.style == YAML_BLOCK_MAPPING_STYLE)
        return line_after(
            insertion,
            yaml_document_get_node(&insertion->document, node->data.mapping.pairs.top[-1].value));
    if (node->type == YAML_SEQUENCE_NODE && node->data.sequence.style == YAML_BLOCK_SEQUENCE_STYLE)
        return line_after(insertion, yaml_document_get_node(&insertion->document,
                                                            node->data.sequence.items.top[-1]));
    return offset_of(file,
                     (yaml_mark_t){.line = node->end_mark.line + (node->end_mark.column > 0)});
}

/* `node` is the value of a key at `column`, and `key` is what is left to find in it. */
static void insert_into(struct insertion *insertion, const yaml_node_t *node, const char *key,
                        int column)
{
    struct text *file = insertion->file;
    size_t start = offset_of(file, node->start_mark), end = offset_of(file, node->end_mark);
    bool is_map = node->type == YAML_MAPPING_NODE, is_list = node->type == YAML_SEQUENCE_NODE;
    int inner = column + 2;
    const yaml_node_t *value = is_map && key ? find(insertion, node, key, &inner) : NULL;
    AUTO_TEXT struct text added = {0};

    if (value) {
        insert_into(insertion, value, rest_of(key), inner);
    } else if (is_map ? node->data.mapping.style == YAML_FLOW_MAPPING_STYLE
                      : is_list && node->data.sequence.style == YAML_FLOW_SEQUENCE_STYLE) {
        add_flow(&added, insertion, key, column + 4);
        text_add(&added, key ? ", " : "");
        splice(file, start + strcspn(file->data + start, "[{") + 1, text_string(&added));
    } else if (is_map || is_list || start == end) {
        add_block(&added, insertion, key, is_list ? (int)node->start_mark.column : inner);
        splice(file, line_after(insertion, node), text_string(&added));
    } else {
        text_add(&added, "[");
        add_flow(&added, insertion, NULL, column + 4);
        splice(file, end, "]");
        splice(file, start, text_string(&added));
    }
}

int yaml_insert(struct text *file, const char *key, const struct strlist *values,
                const struct strlist *comments, struct error *error)
{
    struct insertion insertion = {.file = file, .values = values, .comments = comments};
    AUTO_TEXT struct text block = {0};
    yaml_parser_t parser;
    int column = 0;

    yaml_append(file, "");
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text_string(file), file->length);

    bool is_yaml = yaml_parser_load(&parser, &insertion.document);

    yaml_parser_delete(&parser);
    if (!is_yaml)
        return error_set(error, EINVAL, "it is not YAML");

    yaml_node_t *root = yaml_document_get_root_node(&insertion.document);

    if (root && root->type == YAML_MAPPING_NODE &&
        (root->data.mapping.style == YAML_FLOW_MAPPING_STYLE ||
         find(&insertion, root, key, &column))) {
        insert_into(&insertion, root, key, 0);
    } else {
        add_block(&block, &insertion, key, column);
        yaml_append(file, text_string(&block));
    }
    yaml_document_delete(&insertion.document);
    return 0;
}
