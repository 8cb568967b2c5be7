#include "subjects/git/front/paths.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* The first path that does not sort before `key`, or "". */
static const char *first_from(const struct strlist *sorted, const char *key)
{
    size_t low = 0;

    for (size_t high = sorted->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (strcmp(sorted->items[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < sorted->count ? sorted->items[low] : "";
}

bool paths_have(const struct strlist *sorted, const char *path)
{
    return same_string(first_from(sorted, path), path);
}

static bool collides(const struct strlist *written, const char *path)
{
    AUTO_FREE char *prefix = xasprintf("%s/", path);

    if (starts_with(first_from(written, prefix), prefix))
        return true;
    for (char *slash; (slash = strrchr(prefix, '/'));) {
        *slash = '\0';
        if (paths_have(written, prefix))
            return true;
    }
    return false;
}

void paths_add_collisions(struct strlist *work, struct strlist *written, struct strlist *hit)
{
    const char *previous = "";

    strlist_sort(work);
    strlist_sort(written);
    strlist_for_each(path, work) {
        if (!same_string(path, previous) && collides(written, path))
            strlist_add(hit, path);
        previous = path;
    }
}
