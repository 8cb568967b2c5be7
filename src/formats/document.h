/*
 * A YAML file as a tree. Scalars stay as they were typed, so `no` and `3.10` are text. It is built
 * from libyaml's events, because yaml_parser_load() has no limits and lets an alias make a cycle.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/cleanup.h"
#include "base/error.h"

#define DOCUMENT_BYTES_MAX (4U << 20)
#define DOCUMENT_DEPTH_MAX 32
#define DOCUMENTS_MAX 16
/* These two count what an alias stands for each time that it is used. */
#define DOCUMENT_NODES_MAX 500000
#define DOCUMENT_TEXT_MAX (8U << 20)

enum node_kind {
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAP,
};

/* The tags that Compose files have. */
enum node_tag {
    NODE_UNTAGGED,
    NODE_RESET,
    NODE_OVERRIDE,
};

struct node {
    const struct document *document;
    enum node_kind kind;
    enum node_tag tag;
    unsigned line;
    bool plain; /* a scalar without quotes */
    char *text;
    const struct node **items; /* in a map, keys and values alternate */
    size_t count;
    /* With aliases expanded: */
    unsigned total_nodes;
    unsigned total_text;
    unsigned height;
};

/* A key and its value, both NULL if the map does not have it. */
struct field {
    const struct node *key, *value;
};

struct document {
    const char *name;
    struct failure *failure; /* for a reader that checks once, at its end; or NULL */
    const struct node *root; /* NULL in an empty file */
    struct node **nodes;
    size_t node_count;
    struct document *next; /* in the same file */
};

/*
 * Fills a document that has only its name and `failure` so far. Only in a stream may there be tags,
 * and further documents.
 */
MUST_CHECK int document_parse(struct document *document, const char *bytes, size_t count,
                              bool is_stream, struct error *error);
struct node *document_add_node(struct document *document, enum node_kind kind, unsigned line);
void document_free(struct document *document);

/* Adds to a failure's words the invisible character that the line has outside quotes, if any. */
void document_point_out(const struct document *document, unsigned line, struct error *error);

/* Words a failure as "FILE:LINE: cause". */
#define document_error(document, line, error, format, ...)                                         \
    (error_set(error, EINVAL, "%s:%u: " format, (document)->name, line, ##__VA_ARGS__),            \
     document_point_out(document, line, error), -EINVAL)
