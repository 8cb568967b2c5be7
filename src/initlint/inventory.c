#include "initlint/inventory.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"

/* Keeps a stage that copies itself around from doubling its list each time. */
enum {
    MAX_PATHS = 32,
    MAX_PATH_BYTES = 256,
};

bool inventory_has(const struct inventory *inventory, enum init_kind kind)
{
    return inventory->paths[kind].count > 0;
}

enum init_kind inventory_at(const struct inventory *inventory, const char *path)
{
    for (enum init_kind kind = INIT_TINI; kind < INIT_KINDS; kind++)
        if (strlist_has(&inventory->paths[kind], path))
            return kind;
    return INIT_NONE;
}

void inventory_add(struct inventory *inventory, enum init_kind kind, const char *path)
{
    struct strlist *paths = &inventory->paths[kind];

    /* What goes to /etc/s6 or /etc/s6-overlay is configuration. */
    if (kind == INIT_NONE || path_within(path, "/etc"))
        return;
    if (paths->count < MAX_PATHS && strlen(path) < MAX_PATH_BYTES)
        strlist_add_once(paths, path);
}

/* Where a copy puts the init at `path`, or NULL if it leaves it behind. */
static char *copied_path(const char *path, const char *source, const char *destination)
{
    if (path_within(path, source))
        return path_join(destination, path + strlen(source));
    if (fnmatch(source, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
        return path_join(destination, basename(path));
    /* Of a directory around an init, any one file is most likely something else. */
    if (path_within(source, path) && (ends_with(source, "/*") || ends_with(source, "/init")))
        return xstrdup(destination);
    return NULL;
}

void inventory_copy(struct inventory *inventory, const struct inventory *from, const char *source,
                    const char *destination)
{
    for (enum init_kind kind = INIT_TINI; kind < INIT_KINDS; kind++) {
        strlist_for_each(path, &from->paths[kind]) {
            AUTO_FREE char *copied = copied_path(path, source, destination);

            if (copied)
                inventory_add(inventory, kind, copied);
        }
    }
}

void inventory_remove(struct inventory *inventory, const char *path)
{
    array_for_each(paths, inventory->paths, INIT_KINDS)
        for (size_t i = paths->count; i-- > 0;)
            if (path_within(paths->items[i], path))
                strlist_remove(paths, paths->items[i]);
}

void inventory_free(struct inventory *inventory)
{
    for (enum init_kind kind = INIT_TINI; kind < INIT_KINDS; kind++)
        strlist_free(&inventory->paths[kind]);
    strlist_free(&inventory->run);
}
