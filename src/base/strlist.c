#include "base/strlist.h"

#include <string.h>

#include "base/alloc.h"

void strlist_push(struct strlist *list, char *item)
{
    if ((list->count & (list->count - 1)) == 0)
        list->items = xreallocarray(list->items, list->count * 2 + 2, sizeof(char *));
    list->items[list->count++] = item;
    list->items[list->count] = NULL;
}

void strlist_add(struct strlist *list, const char *item)
{
    strlist_push(list, xstrdup(item));
}

void strlist_split(struct strlist *list, const char *bytes, size_t count)
{
    for (size_t at = 0; at < count; at += strlen(list->items[list->count - 1]) + 1)
        strlist_push(list, xstrndup(bytes + at, count - at));
}

size_t strlist_index(const struct strlist *list, const char *item)
{
    size_t at = 0;

    while (at < list->count && strcmp(list->items[at], item) != 0)
        at++;
    return at;
}

bool strlist_has(const struct strlist *list, const char *item)
{
    return strlist_index(list, item) < list->count;
}

static int compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strlist_sort(struct strlist *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof(char *), compare);
}

void strlist_free(struct strlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strlist){0};
}

void strlist_add_once(struct strlist *list, const char *item)
{
    if (!strlist_has(list, item))
        strlist_add(list, item);
}

void strlist_add_all(struct strlist *list, const struct strlist *items)
{
    strlist_for_each(item, items)
        strlist_add(list, item);
}

bool strlist_remove(struct strlist *list, const char *item)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], item) == 0) {
            free(list->items[i]);
            memmove(&list->items[i], &list->items[i + 1], (list->count-- - i) * sizeof(char *));
            return true;
        }
    return false;
}
