#include "events/lessons.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "events/container.h"
#include "events/ground.h"
#include "policy/policy.h"

#define WRITE_KEY "write.allow"
#define WHO_BYTES 100
#define STORES                                                                                     \
    "postgres* mysqld* mariadbd redis* valkey* mongo* memcached 5432 3306 6379 27017 11211"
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
    json_cleanup(&lessons->writes);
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

static void add(struct lessons *lessons, const char *key, const char *value, const char *who,
                const char *doubt)
{
    array_for_each(known, lessons->items, lessons->count)
        if (same_string(known->key, key) && same_string(known->value, value)) {
            known->doubt = known->doubt ? known->doubt : doubt;
            return;
        }
    *ARRAY_PUSH(lessons->items, lessons->count) =
        (struct lesson){xstrdup(key), xstrdup(value), xstrdup(who), doubt};
}

static bool was_made(const struct lessons *lessons, const char *path)
{
    AUTO_FREE char *at = xstrdup(path);

    for (char *slash; (slash = strrchr(at, '/')); *slash = '\0')
        if (json_get_bool(json_get(lessons->writes, at), "made"))
            return true;
    return false;
}

static void note_write(struct lessons *lessons, json_object *target, const char *who)
{
    const char *path = json_get_text(target, "path"),
               *operation = json_get_text(target, "operation");

    if (!lessons->writes)
        lessons->writes = json_object_new_object();

    json_object *write = json_get(lessons->writes, path);

    if (!write) {
        write = json_set(lessons->writes, path, json_object_new_object());
        json_set_text(write, "who", who);
        json_set_bool(write, "made", same_string(operation, "create"));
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
    if (same_string(rule, builtin_rules[LG_RULE_DATABASE].id) ||
        word_matches(program_of(target), STORES, FNM_LEADING_DIR) ||
        word_matches(json_get_text(target, "port"), STORES, FNM_LEADING_DIR))
        return "it reaches a database";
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
        note_write(lessons, target, who);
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

    if (*entry != '/' || strpbrk(entry, "*$") || strstr(entry, "\\x") || strstr(entry, "…"))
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

/* A directory comes right before all that lies in it. */
static int in_tree_order(const void *a, const void *b)
{
    const unsigned char *left = (void *)((const struct entry *)a)->path,
                        *right = (void *)((const struct entry *)b)->path;

    for (; *left && *left == *right; left++, right++)
        continue;
    return (*left == '/' ? 1 : *left * 2) - (*right == '/' ? 1 : *right * 2);
}

/* Takes the first entry and all that lie in it, and returns how many those are. */
static size_t fold(struct lessons *lessons, const struct entry *entries, size_t count)
{
    const struct entry *top = entries;
    const char *doubt = NULL;
    size_t taken = 0;

    for (; taken < count && path_within(entries[taken].path, top->path); taken++)
        if (json_get_bool(entries[taken].write, "removed"))
            doubt = "it deletes what the run did not make";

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
    json_object_object_foreach(lessons->writes, path, write) {
        bool is_directory = json_get_bool(write, "directory");
        char *entry = ground_entry_for(path, is_directory, lessons->home);

        *ARRAY_PUSH(entries, count) =
            (struct entry){entry, write, is_directory || !same_string(entry, path)};
    }
    if (count)
        qsort(entries, count, sizeof(*entries), in_tree_order);
    for (size_t i = 0; i < count;)
        i += fold(lessons, entries + i, count - i);
    for (size_t i = 0; i < count; i++)
        free(entries[i].path);
}
