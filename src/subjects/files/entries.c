#include "subjects/files/entries.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "events/fleeting.h"
#include "sys/cached.h"

#define BROAD                                                                                      \
    "~/.cache ~/.config ~/.local ~/.local/* ~/Desktop ~/Documents ~/Downloads "                    \
    "/* /home/* /usr/* /usr/local/* /var/* /run/user /run/user/*"
/* A file's times come from a clock that lags by a tick. */
#define CLOCK_LAG_MS 20

char *ground_spelling(const char *path, const char *home)
{
    bool in_home = home && strlen(home) > 1 && path_within(path, home);

    return in_home ? xasprintf("~%s", path + strlen(home)) : xstrdup(path);
}

bool ground_is_broad(const char *directory, const char *home)
{
    AUTO_FREE char *spelt = ground_spelling(directory, home);

    return word_matches(spelt, BROAD, FNM_PATHNAME) || (home && path_within(home, directory));
}

bool ground_can_spell(const char *path)
{
    return *path == '/' && !strchr(path, '*') && !strstr(path, "\\x") && !strstr(path, "…");
}

bool ground_was_there(const struct statx *status, int64_t time, bool unknown)
{
    int64_t birth = status->stx_btime.tv_sec * 1000 + status->stx_btime.tv_nsec / NS_PER_MS;

    if (!status->stx_mask)
        return false;
    return status->stx_mask & STATX_BTIME && birth ? birth + CLOCK_LAG_MS < time : unknown;
}

static bool holds(const char *directory, const char *name)
{
    AUTO_FREE char *path = path_join(directory, name);

    return cached_exists(path);
}

/* One command of git's changes names all over it, most of them random. */
static char *git_directory_around(const char *path)
{
    AUTO_FREE char *at = xstrdup(path);

    for (char *slash; (slash = strrchr(at, '/')) && slash > at;) {
        *slash = '\0';
        if (ends_with(at, "/.git") || (holds(at, "HEAD") && holds(at, "objects")))
            return TAKE(at);
    }
    return NULL;
}

/* The file that this one is named after, by at least `length` bytes, perhaps behind a dot. */
static char *existing_stem(const char *parent, const char *name, size_t length)
{
    for (size_t end = strlen(name); end-- > length;)
        for (size_t start = 0; !isalnum((unsigned char)name[end]) && start <= (*name == '.');
             start++) {
            AUTO_FREE char *stem = xstrndup(name + start, end > start ? end - start : 0);
            AUTO_FREE char *path = path_join(parent, stem);

            if (S_ISREG(cached_status(path).stx_mode))
                return TAKE(path);
        }
    return NULL;
}

/* `sed -i FILE` names what its temporary file is to replace. */
static char *named_sibling(const struct refused_change *change, const char *parent)
{
    const char *last = NULL;

    strlist_for_each(path, &change->named) {
        AUTO_FREE char *directory = path_parent(path);

        if (same_string(directory, parent) && S_ISREG(cached_status(path).stx_mode))
            last = path;
    }
    return last ? xstrdup(last) : NULL;
}

/* bpf/subjects/files/staging.h says which names an entry admits beside it. */
static char *entry_for_new_name(const struct refused_change *change)
{
    const char *name = basename(change->path);
    AUTO_FREE char *parent = path_parent(change->path);
    struct fleeting found = fleeting_find(name, change->pid);
    bool is_lock = !found.differs && ends_with(name, ".lock");
    bool is_temporary = change->is_temporary && !is_lock;
    bool may_be_aid = change->op != LG_OP_MKDIR || is_lock;
    char *entry = NULL;

    if (!name[found.stem] && !is_temporary)
        return xstrdup(change->path);
    if (may_be_aid)
        entry = existing_stem(parent, name, is_temporary ? 0 : found.stem);
    if (!entry && is_temporary)
        entry = named_sibling(change, parent);
    if (entry)
        return entry;

    AUTO_FREE char *stem = xstrndup(change->path, name + found.stem - change->path);
    bool is_broad = ground_is_broad(parent, change->home);
    /* .NAME.XXXXXX is to become NAME, except where NAME has a dot itself. */
    bool is_hidden = *name == '.' && !is_broad && !is_lock;

    if (may_be_aid && found.stem && name[found.stem] == '.' && !is_hidden &&
        (found.differs || !is_temporary) && !S_ISDIR(cached_status(stem).stx_mode))
        return TAKE(stem);
    if (!found.differs && !is_temporary && !is_hidden)
        return xstrdup(change->path);
    return is_broad ? NULL : TAKE(parent);
}

static char *entry_for(const struct refused_change *change)
{
    const char *path = change->path;
    char *repository = starts_with(change->program, "git") && !ends_with(path, "/config.lock")
                           ? git_directory_around(path)
                           : NULL;

    if (repository)
        return repository;
    strlist_for_each(named, &change->named) {
        if (same_string(change->program, "rm") && path_within(path, named))
            return xstrdup(named);
        /* The missing parents of an entry may be made too. */
        if (change->op == LG_OP_MKDIR && path_within(named, path) &&
            ground_is_broad(path, change->home))
            return xstrdup(named);
    }
    return change->existed ? xstrdup(path) : entry_for_new_name(change);
}

char *ground_entry_for(const struct refused_change *change)
{
    AUTO_FREE char *entry = entry_for(change);

    if (!entry || !ground_can_spell(entry) || fnmatch("/proc/[0-9]*", entry, 0) == 0 ||
        (ground_is_broad(entry, change->home) && S_ISDIR(cached_status(entry).stx_mode) &&
         change->op != LG_OP_MKDIR))
        return NULL;
    return TAKE(entry);
}
