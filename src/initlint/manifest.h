/* One YAML or JSON file, with look-ups that honour merge keys. */
#pragma once

#include "base/strlist.h"
#include "formats/document.h"
#include "initlint/source.h"

/* Keeps the first failure, so that a reader of many settings checks once. */
struct manifest_failure {
    int code;
    struct error *error;
};

struct manifest {
    struct document document;
    struct manifest_failure *failure;
};

struct manifest_entry {
    const struct node *key, *value; /* both NULL if there is no such key */
};

#define AUTO_MANIFEST CLEANUP(manifest_free)

/* `path` and `failure` outlive the result. Returns NULL after a failure. */
struct manifest *manifest_parse(const char *path, const char *text,
                                struct manifest_failure *failure);
void manifest_free(struct manifest **manifest);

void manifest_fail(const struct manifest *manifest, const struct node *node, const char *format,
                   ...) __attribute__((format(printf, 3, 4)));
struct place manifest_place(const struct manifest *manifest, const struct node *node);

/* `map` may be any node, or NULL. */
struct manifest_entry manifest_get(const struct manifest *manifest, const struct node *map,
                                   const char *key);
struct manifest_entry manifest_get_any_case(const struct manifest *manifest, const struct node *map,
                                            const char *key);
/* Adds the keys of a mapping, and of those merged into it. A key may repeat. */
void manifest_keys(const struct node *map, struct strlist *keys);

bool manifest_is_null(const struct node *node);
/* Whether the entry has a value of that kind. Any other value but null is a failure. */
bool manifest_expect(const struct manifest *manifest, struct manifest_entry entry,
                     enum node_kind kind);
/* Reads `text`, which is the entry's value after any interpolation. */
bool manifest_boolean(const struct manifest *manifest, struct manifest_entry entry,
                      const char *text);
