#include "spec/anchors.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "spec/codec.h"

/* An item is its kind's name, and then its path. */
static const char *path_of(const char *item)
{
    return strchr(item, '/') ?: "";
}

static const struct place_kind *kind_of(const char *item)
{
    AUTO_FREE char *name = xstrndup(item, strcspn(item, "/"));

    for_each_subject(subject) for (const struct place_kind *const *kind = subject->places;
                                   kind && *kind; kind++) if (same_string((*kind)->name, name) &&
                                                              *path_of(item)) return *kind;
    return NULL;
}

void anchors_queue(struct spec *spec, const struct place_kind *kind, const char *path)
{
    if (path && *path == '/')
        strlist_push(&spec->unresolved, xasprintf("%s%s", kind->name, path));
}

void anchors_queue_each(struct spec *spec, const struct place_kind *kind,
                        const struct strlist *paths)
{
    strlist_for_each(path, paths)
        anchors_queue(spec, kind, path);
}

void anchors_queue_all(struct spec *spec)
{
    SUBJECTS_TELL(queue_places, spec);
}

void anchors_reset(struct spec *spec)
{
    while (spec->anchor_count)
        free(spec->anchors[--spec->anchor_count].path);
    strlist_free(&spec->unresolved);
    anchors_queue_all(spec);
}

static int add_item(struct anchoring *anchors, const char *item, bool is_last)
{
    const struct place_kind *kind = kind_of(item);

    if (!kind)
        return error_set(anchors->error, EINVAL, "the guard has an item of an unknown kind");
    if (kind->needs_root && !is_last)
        return -EPERM;
    anchors->result = 0;
    kind->add(anchors, path_of(item));
    if (anchors->result < 0)
        error_prefix(anchors->error, anchors->result, "cannot %s %s: ", kind->purpose ?: "protect",
                     path_of(item));
    return anchors->result;
}

static int resolve_items(struct spec *spec, bool is_last, struct error *error)
{
    AUTO_MOUNTS struct mounts mounts = {0};
    struct anchoring anchors = {spec, &mounts, error, .is_blind = is_last && geteuid() != 0};
    AUTO_STRLIST struct strlist items = spec->unresolved;

    spec->unresolved = (struct strlist){0};
    /* An automounted file system is listed only once something has looked into it. */
    strlist_for_each(item, &items) {
        AUTO_FREE char *inside = path_join(path_of(item), ".");

        stat(inside, &(struct stat){0});
    }

    int r = items.count ? mounts_read(&mounts, error) : 0;

    for (size_t i = 0; r == 0 && i < items.count; i++) {
        r = add_item(&anchors, items.items[i], is_last);
        if (!is_last && (r == -EACCES || r == -EPERM)) {
            strlist_add(&spec->unresolved, items.items[i]);
            r = 0;
        }
    }
    return r;
}

int anchors_resolve_rest(struct spec *spec, struct error *error)
{
    return resolve_items(spec, true, error);
}

static int resolve_some(struct spec *spec, const void *context, struct error *error)
{
    (void)context;
    return resolve_items(spec, false, error);
}

int anchors_resolve_as(const struct user *user, struct spec *spec, struct error *error)
{
    return spec->unresolved.count ? spec_edit_as(user, resolve_some, NULL, spec, error) : 0;
}
