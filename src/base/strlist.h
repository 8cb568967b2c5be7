/* A list that owns its strings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/cleanup.h"

struct strlist {
    char **items; /* NULL-terminated once anything was added */
    size_t count;
};

#define AUTO_STRLIST CLEANUP(strlist_free)

#define strlist_for_each(item, list)                                                               \
    for (char **item##_at = (list)->items, *item; item##_at && ((item) = *item##_at); item##_at++)

void strlist_add(struct strlist *list, const char *item);
/* Adds an allocated string, which the list then owns. */
void strlist_push(struct strlist *list, char *item);
void strlist_add_once(struct strlist *list, const char *item);
void strlist_add_all(struct strlist *list, const struct strlist *items);
/* Adds the strings that NULs separate in `bytes`. The last may lack its NUL. */
void strlist_split(struct strlist *list, const char *bytes, size_t count);
/* The list's count if it is not there. */
size_t strlist_index(const struct strlist *list, const char *item);
/* Returns whether it was there. */
bool strlist_remove(struct strlist *list, const char *item);
bool strlist_has(const struct strlist *list, const char *item);
void strlist_sort(struct strlist *list);
void strlist_free(struct strlist *list);
