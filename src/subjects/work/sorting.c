#include "subjects/work/sorting.h"

#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "spec/hashes.h"
#include "subjects/files/files.h"
#include "subjects/work/settings.h"

static char literal(char byte)
{
    return strchr("*?[]\\", byte) ? '\0' : byte;
}

static void compile(const struct strlist *entries, struct name_globs *globs)
{
    strlist_for_each(entry, entries) {
        const char *text = entry + (*entry == '!');
        size_t length = strlen(text) - ends_with(text, "/");

        *ARRAY_PUSH(globs->items, globs->count) = (struct name_glob){
            .glob = xstrndup(text, length),
            .first = literal(*text),
            .last = literal(text[length - 1]),
            .excludes = *entry == '!',
            .is_path = memchr(text, '/', length),
            .is_for_directories = text[length],
        };
    }
}

/* The last entry that matches decides. */
static bool matches(const struct name_globs *globs, const char *inner, bool is_directory)
{
    const char *name = basename(inner);
    char last = *name ? name[strlen(name) - 1] : '\0';

    for (size_t i = globs->count; last && i-- > 0;) {
        const struct name_glob *each = &globs->items[i];
        const char *text = each->is_path ? inner : name;

        if ((!each->last || each->last == last) && (!each->first || each->first == *text) &&
            (is_directory || !each->is_for_directories) &&
            fnmatch(each->glob, text, FNM_PATHNAME) == 0)
            return !each->excludes;
    }
    return false;
}

/* A view of other files is no part of the tree, and neither is /proc in a chroot. */
static bool mount_belongs(const struct spec *spec, const struct mounts *mounts, const char *point)
{
    const struct anchor *anchor = anchors_find(spec, (int64_t)hash_place(mounts, point));
    struct statfs system;

    return anchor && anchor->flags & LG_ANCHOR_GROUND && same_string(anchor->path, point) &&
           statfs(point, &system) == 0 && system.f_blocks;
}

void sorting_init(struct sorting *sorting, const struct spec *spec, const struct mounts *mounts,
                  const char *root)
{
    *sorting = (struct sorting){.spec = spec, .root = root};
    compile(VALUES(spec, rebuilt), &sorting->rebuilt);
    compile(VALUES(spec, precious), &sorting->precious);
    /* An entry above the tree, such as /tmp, says nothing about the work in it. */
    strlist_for_each(entry, VALUES(spec, write_allow)) {
        AUTO_FREE char *real = *entry == '/' ? realpath(entry, NULL) : NULL;

        if (starts_with(entry, ANYWHERE))
            strlist_add(&sorting->free_names, basename(entry));
        else if (path_within(real ?: entry, root))
            strlist_add(&sorting->free_paths, real ?: entry);
    }
    array_for_each(mount, mounts->items, mounts->count)
        if (path_within(mount->point, root) && !same_string(mount->point, root))
            strlist_add(mount_belongs(spec, mounts, mount->point) ? &sorting->mounted
                                                                  : &sorting->apart,
                        mount->point);
    array_for_each(anchor, spec->anchors, spec->anchor_count)
        if ((anchor->flags & LG_ANCHORS_OF_GROUND) == LG_ANCHOR_HOME &&
            path_within(anchor->path, root))
            strlist_add(&sorting->apart, anchor->path);
    if (TEXT_OF(spec, store))
        strlist_add(&sorting->apart, TEXT_OF(spec, store));
}

static void globs_free(struct name_globs *globs)
{
    array_for_each(each, globs->items, globs->count)
        free(each->glob);
    free(globs->items);
}

void sorting_free(struct sorting *sorting)
{
    globs_free(&sorting->rebuilt);
    globs_free(&sorting->precious);
    strlist_free(&sorting->free_names);
    strlist_free(&sorting->free_paths);
    strlist_free(&sorting->mounted);
    strlist_free(&sorting->apart);
}

const char *sorting_inner(const struct sorting *sorting, const char *path)
{
    const char *rest = path + strlen(sorting->root);

    return rest + (*rest == '/');
}

static bool lies_in_any(const char *path, const struct strlist *directories)
{
    strlist_for_each(directory, directories)
        if (path_within(path, directory))
            return true;
    return false;
}

bool sorting_is_free(const struct sorting *sorting, const char *path)
{
    for (const char *name = sorting_inner(sorting, path), *end; *name; name = end + !!*end) {
        end = strchrnul(name, '/');
        strlist_for_each(free_name, &sorting->free_names)
            if (strncmp(name, free_name, end - name) == 0 && !free_name[end - name])
                return true;
    }
    return lies_in_any(path, &sorting->free_paths);
}

bool sorting_is_apart(const struct sorting *sorting, const char *path)
{
    return lies_in_any(path, &sorting->apart);
}

/* In git's data, `logs` and `build` are a reflog and a branch. */
bool sorting_is_rebuilt(const struct sorting *sorting, const char *path, bool is_directory)
{
    const char *inner = sorting_inner(sorting, path);

    return matches(&sorting->rebuilt, inner, is_directory) && !strstr(inner - 1, "/.git/");
}

static bool has_test_as_word(const char *name)
{
    for (const char *at = name; (at = strcasestr(at, "test")); at++)
        if ((at == name || !isalpha((unsigned char)at[-1])) &&
            !isalpha((unsigned char)at[strlen("test")]))
            return true;
    return false;
}

bool sorting_is_precious(const struct sorting *sorting, const char *path)
{
    const char *inner = sorting_inner(sorting, path);

    return matches(&sorting->precious, inner, false) && !has_test_as_word(basename(path)) &&
           !strstr(inner - 1, "/.git/");
}

bool sorting_is_compiled(const char *path)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    char magic[SELFMAG];

    return file >= 0 && read(file, magic, SELFMAG) == SELFMAG &&
           memcmp(magic, ELFMAG, SELFMAG) == 0;
}
