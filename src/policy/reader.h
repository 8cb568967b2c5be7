/* Typed access to a document. Every failure is worded as "FILE:LINE: cause". */
#pragma once

#include "formats/document.h"

#define READER_ITEMS_MAX 150000

/* What the lists of all files of a policy have yielded. */
struct reader_totals {
    size_t items;
    size_t text;
};

struct reader {
    const struct document *document;
    struct error *error;
    struct reader_totals *totals;
};

#define reader_error(reader, node, ...)                                                            \
    document_error((reader)->document, (node)->line, (reader)->error, __VA_ARGS__)

/* Puts the node's place in front of a failure that is already worded. Passes success through. */
MUST_CHECK int reader_locate(const struct reader *reader, const struct node *node, int result);
char *reader_origin(const struct reader *reader, const struct node *node);

enum map_place {
    MAP_INNER,
    /* A list or a map under a repeated key adds to the earlier one, so that hints can be pasted. */
    MAP_SECTION,
    MAP_TOP, /* the same, and keys that start with "x-" are skipped */
};

/* What a map may hold. */
struct map_shape {
    const char *what;        /* as in "unknown key in a command rule" */
    const char *const *keys; /* a NULL stands for a key that is not valid here */
    size_t count;
    enum map_place place;
};

/* Fills one field for each key, following `<<`. Refuses unknown keys, and repeats that do not join.
 */
MUST_CHECK int reader_map(const struct reader *reader, const struct node *map,
                          const struct map_shape *shape, struct field *fields);

/* Each of these leaves its result alone if the field is absent. */
MUST_CHECK int reader_text(const struct reader *reader, struct field field, const char **text);
MUST_CHECK int reader_bool(const struct reader *reader, struct field field, bool *value);

struct node_span {
    const struct node *const *items;
    size_t count;
};

/* The field's items, all of one kind. A lone item stands for a list of one. */
MUST_CHECK int reader_list(const struct reader *reader, const struct field *field,
                           enum node_kind kind, struct node_span *span);

/* Refuses unquoted text that is valid but surely a slip, and so would silently match nothing. */
MUST_CHECK int reader_check_slips(const struct reader *reader, const struct node *item);

/* Whether nothing follows the key. */
bool node_is_blank(const struct node *node);
/* Reads true, yes, on and their opposites, in any letter case. */
MUST_CHECK int parse_bool(const char *text, bool *value, struct error *error);
