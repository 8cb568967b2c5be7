#include "formats/document.h"

#include <string.h>
#include <sys/param.h>
#include <yaml.h>

#include "base/alloc.h"
#include "base/json.h"
#include "base/text.h"
#include "formats/invisible.h"

/* libyaml compares each %TAG directive with all before it. */
#define DIRECTIVES_MAX 1000

struct parser {
    yaml_parser_t yaml;
    const char *bytes;
    size_t count;
    struct document *document; /* the current one */
    struct error *error;
    bool is_stream;
    size_t documents;
    size_t understood; /* where the line of the last event starts */
    struct node *open[DOCUMENT_DEPTH_MAX];
    size_t depth;
    json_object *anchors; /* from a name to its node's number, counted from 1 */
    size_t nodes;
    size_t text;
};

#define parser_error(parser, line, ...)                                                            \
    document_error((parser)->document, (line), (parser)->error, __VA_ARGS__)

static unsigned line_at(const struct parser *parser, size_t offset)
{
    unsigned line = 1;

    for (size_t i = 0; i < MIN(offset, parser->count); i++)
        line += parser->bytes[i] == '\n';
    return line;
}

static const char *remedy_for(uint32_t character)
{
    return character == '\t' ? "indent with spaces, and separate with them"
                             : "delete it, or type a plain space";
}

void document_point_out(const struct document *document, unsigned line, struct error *error)
{
    for (size_t i = 0; i < document->node_count; i++) {
        const struct node *node = document->nodes[i];
        uint32_t character = node->line == line && node->plain ? invisible_in(node->text) : 0;
        AUTO_FREE char *name = character ? invisible_name(character) : NULL;

        if (!name)
            continue;
        error_set(error, EINVAL, "%s\n  Line %u has %s: %s.", error->text, line, name,
                  remedy_for(character));
        return;
    }
}

/* libyaml's words would name what follows from such a character, and not the character. */
static int blame_invisible(struct parser *parser)
{
    const yaml_parser_t *yaml = &parser->yaml;
    struct invisible cause = invisible_find_cause(&(struct invisible_search){
        parser->bytes,
        parser->count,
        yaml->encoding == YAML_UTF16LE_ENCODING   ? FILE_UTF16_LE
        : yaml->encoding == YAML_UTF16BE_ENCODING ? FILE_UTF16_BE
                                                  : FILE_UTF8,
        parser->understood,
        yaml->problem_mark.index,
    });
    AUTO_FREE char *name = invisible_name(cause.character);

    if (!cause.character)
        return 0;
    return error_set(parser->error, EINVAL, "%s:%u: YAML does not take %s in column %u; %s",
                     parser->document->name, cause.line, name, cause.column,
                     remedy_for(cause.character));
}

static int encoding_error(struct parser *parser)
{
    const yaml_parser_t *yaml = &parser->yaml;
    unsigned line = line_at(parser, yaml->problem_offset);
    AUTO_FREE char *name = invisible_name(yaml->problem_value);

    /* A NUL is rather a sign of UTF-16 without its byte-order mark. */
    if (starts_with(yaml->problem, "control characters") && yaml->problem_value > 0)
        return parser_error(parser, line, "YAML does not take %s; delete it", name);
    return parser_error(parser, line, "%s; save the file as UTF-8 text", yaml->problem);
}

static int syntax_error(struct parser *parser)
{
    const yaml_parser_t *yaml = &parser->yaml;
    unsigned line = yaml->problem_mark.line + 1;
    const char *hint = "";

    must_exist((void *)yaml->problem);
    if (yaml->error == YAML_READER_ERROR)
        return encoding_error(parser);
    if (blame_invisible(parser) < 0)
        return -EINVAL;
    if (!yaml->context)
        return parser_error(parser, line, "%s", yaml->problem);
    if (strstr(yaml->problem, "cannot start any token") && yaml->problem_mark.column == 0 &&
        memmem(parser->bytes, parser->count, "```", 3))
        return parser_error(parser, line, "a Markdown fence is no YAML; delete the lines with ```");
    if (strstr(yaml->context, "alias"))
        hint = "; put a glob that starts with * in quotes";
    else if (strstr(yaml->problem, "cannot start any token"))
        hint = "; put text that starts with @, % or ` in quotes";
    return parser_error(parser, line, "%s %s on line %zu%s", yaml->problem, yaml->context,
                        yaml->context_mark.line + 1, hint);
}

static int check_limits(struct parser *parser, const struct node *node, unsigned line)
{
    parser->nodes += node->total_nodes;
    parser->text += node->total_text;
    if (parser->depth + node->height > DOCUMENT_DEPTH_MAX)
        return parser_error(parser, line, "the nesting is deeper than the limit of %d levels",
                            DOCUMENT_DEPTH_MAX);
    if (parser->nodes > DOCUMENT_NODES_MAX || parser->text > DOCUMENT_TEXT_MAX)
        return parser_error(parser, line,
                            "with its aliases expanded, the file passes the limit of %d values "
                            "or %u MiB of text",
                            DOCUMENT_NODES_MAX, DOCUMENT_TEXT_MAX >> 20);
    return 0;
}

/* Puts a complete node into the innermost open one. */
static int place(struct parser *parser, const struct node *node)
{
    struct node *parent = parser->depth ? parser->open[parser->depth - 1] : NULL;

    if (parent) {
        *ARRAY_PUSH(parent->items, parent->count) = node;
        parent->total_nodes += node->total_nodes;
        parent->total_text += node->total_text;
        parent->height = MAX(parent->height, node->height + 1);
        return 0;
    }
    if (node->plain && !*node->text)
        return 0;
    if (parser->document->root)
        return parser_error(parser, node->line, "a second document starts here; a policy is one");
    parser->document->root = node;
    return 0;
}

struct node *document_add_node(struct document *document, enum node_kind kind, unsigned line)
{
    struct node *node = xcalloc(1, sizeof(*node));

    *node = (struct node){document, kind, .line = line, .total_nodes = 1};
    return *ARRAY_PUSH(document->nodes, document->node_count) = node;
}

static struct node *new_node(struct parser *parser, const yaml_event_t *event, enum node_kind kind,
                             yaml_char_t *anchor)
{
    struct node *node = document_add_node(parser->document, kind, event->start_mark.line + 1);

    if (anchor)
        json_set_number(parser->anchors, (char *)anchor, (int64_t)parser->document->node_count);
    return node;
}

/* An unquoted `!word` is a tag, and would vanish from the value. */
static int check_tag(struct parser *parser, struct node *node, const yaml_char_t *tag)
{
    const char *name = (const char *)tag;

    if (name && !starts_with(name, "tag:yaml.org,2002:") && !(parser->is_stream && *name == '!'))
        return parser_error(parser, node->line,
                            "unknown tag %.100s; put text that starts with ! in quotes", name);
    if (name && same_string(name, "!reset"))
        node->tag = NODE_RESET;
    if (name && same_string(name, "!override"))
        node->tag = NODE_OVERRIDE;
    return check_limits(parser, node, node->line);
}

static int add_scalar(struct parser *parser, const yaml_event_t *event)
{
    struct node *node = new_node(parser, event, NODE_SCALAR, event->data.scalar.anchor);
    int result;

    node->text = xstrdup((char *)event->data.scalar.value);
    node->total_text = event->data.scalar.length;
    node->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (strlen(node->text) != node->total_text)
        return parser_error(parser, node->line, "a value cannot hold a NUL character");
    result = check_tag(parser, node, event->data.scalar.tag);
    return result < 0 ? result : place(parser, node);
}

static int open_node(struct parser *parser, struct node *node, const yaml_char_t *tag)
{
    node->height = 1;

    int result = check_tag(parser, node, tag);

    if (result == 0)
        parser->open[parser->depth++] = node;
    return result;
}

static int add_alias(struct parser *parser, const yaml_event_t *event)
{
    yaml_char_t *name = event->data.alias.anchor;
    int64_t number = json_get_number(parser->anchors, (char *)name);
    const struct node *anchor = number ? parser->document->nodes[number - 1] : NULL;
    unsigned line = event->start_mark.line + 1;
    int result;

    if (!anchor)
        return parser_error(parser, line,
                            "the alias *%.100s has no anchor; put a glob that starts with * in "
                            "quotes",
                            name);
    for (size_t i = 0; i < parser->depth; i++)
        if (parser->open[i] == anchor)
            return parser_error(parser, line, "the alias *%.100s is inside its own anchor", name);
    result = check_limits(parser, anchor, line);
    return result < 0 ? result : place(parser, anchor);
}

static int start_document(struct parser *parser)
{
    struct document *last = parser->document;

    json_cleanup(&parser->anchors);
    parser->anchors = must_exist(json_object_new_object());
    if (!parser->is_stream || parser->documents++ == 0)
        return 0;
    if (parser->documents > DOCUMENTS_MAX)
        return error_set(parser->error, E2BIG, "%s: more documents than the limit of %d",
                         last->name, DOCUMENTS_MAX);
    parser->nodes = parser->text = 0;
    parser->document = last->next = xcalloc(1, sizeof(*last));
    *parser->document = (struct document){.name = last->name, .failure = last->failure};
    return 0;
}

static int take_event(struct parser *parser, const yaml_event_t *event)
{
    parser->understood = event->start_mark.index - event->start_mark.column;
    switch (event->type) {
    case YAML_DOCUMENT_START_EVENT:
        return start_document(parser);
    case YAML_SCALAR_EVENT:
        return add_scalar(parser, event);
    case YAML_ALIAS_EVENT:
        return add_alias(parser, event);
    case YAML_SEQUENCE_START_EVENT:
        return open_node(parser,
                         new_node(parser, event, NODE_LIST, event->data.sequence_start.anchor),
                         event->data.sequence_start.tag);
    case YAML_MAPPING_START_EVENT:
        return open_node(parser,
                         new_node(parser, event, NODE_MAP, event->data.mapping_start.anchor),
                         event->data.mapping_start.tag);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return place(parser, parser->open[--parser->depth]);
    default:
        return 0;
    }
}

static int check_directives(struct parser *parser)
{
    static const char utf16[] = {'%', 0, 'T', 0, 'A', 0, 'G'};
    const char *end = parser->bytes + parser->count;
    size_t count = 0;

    for (const char *at = parser->bytes; (at = memchr(at, '%', end - at)); at++) {
        size_t left = end - at;

        count += (left >= 4 && memcmp(at, "%TAG", 4) == 0) ||
                 (left >= sizeof(utf16) && memcmp(at, utf16, sizeof(utf16)) == 0);
        if (count > DIRECTIVES_MAX)
            return parser_error(parser, line_at(parser, at - parser->bytes),
                                "more %%TAG directives than the limit of %d", DIRECTIVES_MAX);
    }
    return 0;
}

int document_parse(struct document *document, const char *bytes, size_t count, bool is_stream,
                   struct error *error)
{
    struct parser parser = {.bytes = bytes,
                            .count = count,
                            .document = document,
                            .error = error,
                            .is_stream = is_stream};

    if (count > DOCUMENT_BYTES_MAX)
        return parser_error(&parser, line_at(&parser, DOCUMENT_BYTES_MAX),
                            "the file is larger than the limit of %u MiB",
                            DOCUMENT_BYTES_MAX >> 20);
    if (!yaml_parser_initialize(&parser.yaml))
        must_exist(NULL);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)bytes, count);

    int result = check_directives(&parser);

    for (bool ended = false; result == 0 && !ended;) {
        CLEANUP(yaml_event_delete) yaml_event_t event = {0};

        result = yaml_parser_parse(&parser.yaml, &event) ? take_event(&parser, &event)
                                                         : syntax_error(&parser);
        ended = event.type == YAML_STREAM_END_EVENT;
    }
    yaml_parser_delete(&parser.yaml);
    json_cleanup(&parser.anchors);
    return result;
}

void document_free(struct document *document)
{
    if (document->next)
        document_free(document->next);
    free(document->next);
    for (size_t i = 0; i < document->node_count; i++) {
        free(document->nodes[i]->text);
        free(document->nodes[i]->items);
        free(document->nodes[i]);
    }
    free(document->nodes);
}
