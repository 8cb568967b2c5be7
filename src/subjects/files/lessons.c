#include "subjects/files/lessons.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "events/filter.h"
#include "policy/policy.h"
#include "subjects/files/entries.h"

/* The notes: each write by its path, and whether a directory holds what the run did not make. */
#define WRITES "writes"
#define CROWDED "crowded"
#define WRITE_KEY "write.allow"
#define PRECIOUS                                                                                   \
    "~/.ssh ~/.gnupg ~/.aws ~/.kube ~/.docker ~/.config/git ~/.config/gh ~/.config/gcloud "        \
    "~/.local/bin ~/.cargo/bin /etc /usr /boot /proc /sys /var/spool"

static bool was_made(struct lessons *lessons, const char *path)
{
    AUTO_FREE char *at = xstrdup(path);

    for (char *slash; (slash = strrchr(at, '/')); *slash = '\0')
        if (json_get_bool(json_get(lessons_notes(lessons, WRITES), at), "made"))
            return true;
    return false;
}

/* Older events do not say, and the kernel may not have known, so the file is asked too. */
static bool was_there(json_object *event, json_object *witness, const char *path)
{
    bool is_denied = same_string(json_get_text(event, "action"), "denied");
    struct statx status = {0};

    if (json_get_bool(witness, "existed"))
        return true;
    return statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) == 0 &&
           ground_was_there(&status, event_time(event) ?: INT64_MAX,
                            is_denied || !json_get(witness, "existed"));
}

/* An older event offers more than its act needed. */
static void note_offer(struct lessons *lessons, json_object *write, json_object *event)
{
    json_object *allow = json_get(event, "allow");
    const char *value = json_get_text(allow, "value");
    bool in_home = starts_with(value, "~/") && lessons->home;
    AUTO_FREE char *entry = in_home ? path_join(lessons->home, value + 2) : xstrdup(value);

    if (*entry != '/' || !json_get(allow, "existed")) {
        json_set_bool(write, "has_no_entry",
                      !allow && json_get(json_get(event, "target"), "existed"));
        return;
    }
    json_set_text(write, "entry", entry);
    json_set_bool(write, "entry_existed",
                  was_there(event, allow, entry) && !was_made(lessons, entry));
}

static void note_write(struct lessons *lessons, json_object *event, const char *who)
{
    json_object *target = json_get(event, "target");
    const char *path = json_get_text(target, "path"),
               *operation = json_get_text(target, "operation");
    json_object *write = json_get(lessons_notes(lessons, WRITES), path);

    if (!write) {
        bool existed = was_there(event, target, path) && !was_made(lessons, path);

        write = json_set(lessons_notes(lessons, WRITES), path, json_object_new_object());
        json_set_text(write, "who", who);
        json_set_bool(write, "existed", existed);
        json_set_bool(write, "made",
                      !existed &&
                          (json_get(target, "existed") || same_string(operation, "create")));
        note_offer(lessons, write, event);
    }
    if (json_get_bool(target, "directory"))
        json_set_bool(write, "directory", true);
    if (word_in(operation, "delete rename") && !was_made(lessons, path))
        json_set_bool(write, "removed", true);
}

bool files_learn(struct lessons *lessons, json_object *event, const char *who)
{
    bool is_write =
        same_string(json_get_text(event, "rule"), builtin_rules[LG_RULE_WRITE_OUTSIDE].id) &&
        json_get(json_get(event, "target"), "path");

    if (is_write)
        note_write(lessons, event, who);
    lessons->needs_strict |= is_write;
    return is_write;
}

static const char *doubt_of_path(struct lessons *lessons, const char *entry, bool is_directory)
{
    AUTO_FREE char *parent = path_parent(entry);
    AUTO_FREE char *spelt = ground_spelling(entry, lessons->home);

    if (!ground_can_spell(entry) || strchr(entry, '$'))
        return "a policy cannot spell this path";
    if (ground_is_broad(entry, lessons->home))
        return "it opens the files of every program there";
    if (!is_directory && lessons->home && same_string(parent, lessons->home))
        return "it is one of the home directory's own files";
    return word_matches(spelt, PRECIOUS, FNM_LEADING_DIR)
               ? "it holds credentials, programs or the system"
               : NULL;
}

struct entry {
    char *path;
    json_object *write;
    bool is_directory;
};

/* Whether a directory has something in it that the run did not make. */
static bool is_crowded(struct lessons *lessons, const char *directory)
{
    if (json_get(lessons_notes(lessons, CROWDED), directory))
        return json_get_bool(lessons_notes(lessons, CROWDED), directory);

    AUTO_STRLIST struct strlist names = {0};
    int r = was_made(lessons, directory) ? 0 : file_list(directory, &names);
    bool is = r < 0 && r != -ENOENT;

    for (size_t i = 0; !is && i < names.count; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);

        is = !was_made(lessons, path);
    }
    json_set_bool(lessons_notes(lessons, CROWDED), directory, is);
    return is;
}

/* A file's directory stands for it only if that opens nothing which was there before. */
static struct entry entry_for(struct lessons *lessons, const char *path, json_object *write)
{
    const char *offered = json_get_text(write, "entry");
    AUTO_FREE char *parent = path_parent(path);
    bool is_directory = json_get_bool(write, "directory");

    if (*offered)
        return (struct entry){xstrdup(offered), write,
                              is_directory || path_within(parent, offered)};
    if (is_directory || json_get_bool(write, "existed") || ground_is_broad(parent, lessons->home) ||
        is_crowded(lessons, parent))
        return (struct entry){xstrdup(path), write, is_directory};
    return (struct entry){TAKE(parent), write, true};
}

static const char *doubt_of_write(struct lessons *lessons, const struct entry *entry)
{
    if (json_get_bool(entry->write, "removed"))
        return "it deletes what the run did not make";
    if (json_get_bool(entry->write, "existed"))
        return "it changes what was there before the run";
    /* A directory that is not on this machine cannot be seen to be empty. */
    if (json_get_bool(entry->write, "entry_existed") &&
        (access(entry->path, F_OK) < 0 || is_crowded(lessons, entry->path)))
        return "it opens what was there before the run";
    return json_get_bool(entry->write, "has_no_entry") ? "no entry fits it in the next run" : NULL;
}

/* A directory comes right before all that lies in it. */
static int in_tree_order(const void *a, const void *b)
{
    const unsigned char *left = (void *)((const struct entry *)a)->path,
                        *right = (void *)((const struct entry *)b)->path;

    for (; *left && *left == *right; left++, right++)
        continue;
    if (!*left && !*right)
        return ((const struct entry *)b)->is_directory - ((const struct entry *)a)->is_directory;
    return (*left == '/' ? 1 : *left * 2) - (*right == '/' ? 1 : *right * 2);
}

/* Takes the first entry and all that lie in it, and returns how many those are. */
static size_t fold(struct lessons *lessons, const struct entry *entries, size_t count)
{
    const struct entry *top = entries;
    const char *doubt = NULL;
    size_t taken = 0;

    for (; taken < count && path_within(entries[taken].path, top->path); taken++)
        doubt = doubt ?: doubt_of_write(lessons, &entries[taken]);

    /* A missing parent of an entry may be made anyway. */
    if (taken > 1 && ground_is_broad(top->path, lessons->home) && json_get_bool(top->write, "made"))
        return 1;

    AUTO_FREE char *spelt = ground_spelling(top->path, lessons->home);
    const char *own = doubt_of_path(lessons, top->path, top->is_directory);

    lessons_add(lessons, WRITE_KEY, spelt, json_get_text(top->write, "who"), own ? own : doubt);
    return ground_is_broad(top->path, lessons->home) ? 1 : taken;
}

void files_finish_lessons(struct lessons *lessons)
{
    AUTO_FREE struct entry *entries = NULL;
    size_t count = 0;
    json_object *writes = lessons_notes(lessons, WRITES);

    json_object_object_foreach(writes, path, write)
        *ARRAY_PUSH(entries, count) = entry_for(lessons, path, write);
    if (count)
        qsort(entries, count, sizeof(*entries), in_tree_order);
    for (size_t i = 0; i < count;)
        i += fold(lessons, entries + i, count - i);
    for (size_t i = 0; i < count; i++)
        free(entries[i].path);
}
