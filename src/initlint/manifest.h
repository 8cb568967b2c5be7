/* A YAML or JSON file, with look-ups that honour merge keys. A failure goes to the document's. */
#pragma once

#include "base/strlist.h"
#include "formats/document.h"
#include "initlint/source.h"

#define MANIFEST_ENDINGS ".yml .yaml .json"
#define AUTO_MANIFEST CLEANUP(manifest_free)

/* `path` and `failure` outlive the result. Returns NULL after a failure. */
struct document *manifest_parse(const char *path, const char *text, struct failure *failure);
void manifest_free(struct document **manifest);

void manifest_fail(const struct node *node, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Nowhere for NULL. */
struct place manifest_place(const struct node *node);

/* `map` may be any node, or NULL. */
struct field manifest_get(const struct node *map, const char *key);
struct field manifest_get_any_case(const struct node *map, const char *key);
/* Adds the keys of a mapping, and of those merged into it. A key may repeat. */
void manifest_keys(const struct node *map, struct strlist *keys);

bool manifest_is_null(const struct node *node);
/* Whether the entry has a value of that kind. Any other value but null is a failure. */
bool manifest_expect(struct field entry, enum node_kind kind);
/* Reads `text`, which is the entry's value after any interpolation. */
bool manifest_boolean(struct field entry, const char *text);
