#include "events/lessons.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "events/allowance.h"
#include "events/container.h"
#include "events/filter.h"
#include "events/ground.h"
#include "policy/policy.h"

#define WRITE_KEY "write.allow"
#define WHO_BYTES 100
#define PRECIOUS                                                                                   \
    "~/.ssh ~/.gnupg ~/.aws ~/.kube ~/.docker ~/.config/git ~/.config/gh ~/.config/gcloud "        \
    "~/.local/bin ~/.cargo/bin /etc /usr /boot /proc /sys /var/spool"

void lessons_free(struct lessons *lessons)
{
    array_for_each(lesson, lessons->items, lessons->count) {
        free(lesson->key);
        free(lesson->value);
        free(lesson->who);
    }
    free(lessons->items);
    json_cleanup(&lessons->numbers);
    json_cleanup(&lessons->writes);
    json_cleanup(&lessons->crowded);
}

/* The program that was to be signalled or talked to, or "". */
static const char *program_of(json_object *target)
{
    json_object *listener = json_get(target, "listener");

    return listener ? json_get_text(listener, "program") : json_get_text(target, "comm");
}

static char *who_needed(json_object *event)
{
    json_object *target = json_get(event, "target");
    const char *scope = json_get_text(event, "scope"), *server = program_of(target);
    AUTO_FREE char *words = xasprintf("%s%s%s%s%s", json_get_text(json_get(event, "actor"), "comm"),
                                      *server ? " to " : "", server, *scope ? " in " : "", scope);

    return printablef("%.*s", WHO_BYTES, words);
}

static json_object *made_if_absent(json_object **object)
{
    return *object = *object ?: must_exist(json_object_new_object());
}

static void add(struct lessons *lessons, const char *key, const char *value, const char *who,
                const char *doubt)
{
    AUTO_FREE char *name = xasprintf("%s %s", key, value);
    size_t number = json_get_number(lessons->numbers, name);

    if (number) {
        lessons->items[number - 1].doubt = lessons->items[number - 1].doubt ?: doubt;
        return;
    }
    *ARRAY_PUSH(lessons->items, lessons->count) =
        (struct lesson){xstrdup(key), xstrdup(value), xstrdup(who), doubt};
    json_set_number(made_if_absent(&lessons->numbers), name, (int64_t)lessons->count);
}

static bool was_made(const struct lessons *lessons, const char *path)
{
    AUTO_FREE char *at = xstrdup(path);

    for (char *slash; (slash = strrchr(at, '/')); *slash = '\0')
        if (json_get_bool(json_get(lessons->writes, at), "made"))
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
static void note_offer(const struct lessons *lessons, json_object *write, json_object *event)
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
    json_object *write = json_get(lessons->writes, path);

    if (!write) {
        bool existed = was_there(event, target, path) && !was_made(lessons, path);

        write = json_set(made_if_absent(&lessons->writes), path, json_object_new_object());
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

static const char *doubt_of(json_object *event, const char *rule)
{
    json_object *target = json_get(event, "target");

    if (same_string(rule, builtin_rules[LG_RULE_UNCOMMITTED].id))
        return "it loses uncommitted work";
    if (json_get(target, "object") && !same_string(json_get_text(target, "object"), "endpoint"))
        return "it changes what the job did not make";
    if (json_get(target, "database"))
        return "it opens a database that is no test's";
    if (allowance_reaches_databases(event))
        return "it opens every database on that server";
    return same_string(json_get_text(event, "kind"), "connect") ? NULL
                                                                : "it switches the whole rule off";
}

static void add_refusal(struct lessons *lessons, json_object *event, const char *rule)
{
    json_object *allow = json_get(event, "allow"), *target = json_get(event, "target");
    AUTO_FREE char *who = who_needed(event);

    for (size_t i = 0; i < LG_BUILTIN_RULES; i++)
        if (same_string(rule, builtin_rules[i].id) && !builtin_rules[i].waivable) {
            add(lessons, "allow", rule, who, "no policy allows this, so mend the test");
            return;
        }
    if (same_string(rule, builtin_rules[LG_RULE_WRITE_OUTSIDE].id) && json_get(target, "path"))
        note_write(lessons, event, who);
    else if (allow)
        add(lessons, json_get_text(allow, "key"), json_get_text(allow, "value"), who,
            doubt_of(event, rule));
    else
        add(lessons, "allow", rule, who, "it switches the whole rule off");
    lessons->needs_strict |= allow || lessons->writes;
}

bool lessons_add_event(struct lessons *lessons, json_object *event)
{
    const char *action = json_get_text(event, "action"), *rule = json_get_text(event, "rule");
    bool is_refusal = word_in(action, "denied audited");

    if (same_string(json_get_text(event, "kind"), "lost"))
        lessons->lost += json_get_number(event, "count");
    if (*rule && is_refusal &&
        !same_string(json_get_text(json_get(event, "target"), "operation"), CONTAINER_UNHELD))
        add_refusal(lessons, event, rule);
    return json_get(event, "kind") && (!*rule || is_refusal || same_string(action, "waived"));
}

static const char *doubt_of_path(const struct lessons *lessons, const char *entry,
                                 bool is_directory)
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
    if (json_get(lessons->crowded, directory))
        return json_get_bool(lessons->crowded, directory);

    AUTO_STRLIST struct strlist names = {0};
    int r = was_made(lessons, directory) ? 0 : file_list(directory, &names);
    bool is = r < 0 && r != -ENOENT;

    for (size_t i = 0; !is && i < names.count; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);

        is = !was_made(lessons, path);
    }
    json_set_bool(made_if_absent(&lessons->crowded), directory, is);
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

    add(lessons, WRITE_KEY, spelt, json_get_text(top->write, "who"), own ? own : doubt);
    return ground_is_broad(top->path, lessons->home) ? 1 : taken;
}

void lessons_finish(struct lessons *lessons)
{
    AUTO_FREE struct entry *entries = NULL;
    size_t count = 0;

    if (!lessons->writes)
        return;
    json_object_object_foreach(lessons->writes, path, write)
        *ARRAY_PUSH(entries, count) = entry_for(lessons, path, write);
    if (count)
        qsort(entries, count, sizeof(*entries), in_tree_order);
    for (size_t i = 0; i < count;)
        i += fold(lessons, entries + i, count - i);
    for (size_t i = 0; i < count; i++)
        free(entries[i].path);
}
