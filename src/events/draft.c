#include "events/draft.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "events/allowance.h"
#include "formats/document.h"
#include "formats/yaml_insert.h"
#include "policy/load.h"
#include "policy/paths.h"

#define DOUBTS "# Each of these looks like the accident itself, so a person decides:"

/* A policy, with its lists as sets: a run can teach tens of thousands of entries. */
struct known {
    const struct policy *policy; /* or NULL */
    json_object *sets;           /* by the setting's name */
};

static struct known known_of(const struct policy *policy)
{
    struct known known = {policy, json_object_new_object()};

    for_each_setting(setting)
    {
        json_object *set = json_set(known.sets, setting->name, json_object_new_object());

        if (!policy)
            continue;
        strlist_for_each(entry, values_of(&policy->values, setting))
            json_tally(&set, entry);
    }
    return known;
}

static void known_free(struct known *known)
{
    json_cleanup(&known->sets);
}

static bool is_allowed(const struct lesson *lesson, const struct known *known)
{
    const struct policy *policy = known->policy;
    const struct setting *setting = setting_find(lesson->key);
    json_object *set = json_get(known->sets, lesson->key);

    if (!policy || !setting)
        return false;
    if (same_string(lesson->key, "allow")) {
        int rule = policy_find_rule(policy, lesson->value);

        return rule >= 0 && policy->rules[rule].state == RULE_OFF;
    }
    return setting->allows ? setting->allows(set, policy->home, lesson)
                           : json_get(set, lesson->value) != NULL;
}

static int add_entries(struct text *file, const struct setting *setting,
                       const struct lessons *lessons, const struct known *known,
                       struct error *error)
{
    AUTO_STRLIST struct strlist values = {0};
    AUTO_STRLIST struct strlist comments = {0};

    array_for_each(lesson, lessons->items, lessons->count) {
        AUTO_TEXT struct text value = {0};

        if (lesson->doubt || !same_string(lesson->key, setting->name) || is_allowed(lesson, known))
            continue;
        allowance_add_value(&value, lesson->value);

        /* A policy holds a host as its addresses, so only its text shows that it is there. */
        AUTO_FREE char *written = xasprintf("%s  #", value.data);

        if (known->policy && !setting->allows && strstr(text_string(file), written))
            continue;
        strlist_add(&values, value.data);
        strlist_add(&comments, lesson->who);
    }
    return values.count ? yaml_insert(file, setting->name, &values, &comments, error) : 0;
}

/* Each line of policy that the file has as a comment, without the words after it. */
static json_object *commented_lines(const struct text *file)
{
    AUTO_FREE char *copy = xstrdup(skip_bom(text_string(file)));
    json_object *lines = NULL;

    for (char *rest = copy, *line; (line = strsep(&rest, "\r\n"));) {
        line += strspn(line, " ");
        if (*line == '#')
            json_tally(&lines, line);
        for (char *end = line;
             *line == '#' && (end = strstr(end + 1, "  #")) && end - line < PATH_MAX;) {
            AUTO_FREE char *start = xstrndup(line, end - line);

            json_tally(&lines, start);
        }
    }
    return lines;
}

static void add_doubts(struct text *file, const struct lessons *lessons, const struct known *known)
{
    AUTO_JSON json_object *present = commented_lines(file);
    AUTO_TEXT struct text lines = {0};

    array_for_each(lesson, lessons->items, lessons->count) {
        AUTO_TEXT struct text line = {0};

        if (!lesson->doubt || is_allowed(lesson, known))
            continue;
        text_add(&line, "# ");
        allowance_add_line(&line, lesson->key, lesson->value);
        if (!json_get(present, line.data))
            text_addf(&lines, "%s  # %s: %s\n", line.data, lesson->who, lesson->doubt);
    }
    if (!lines.length)
        return;
    if (!json_get(present, DOUBTS))
        yaml_append(file, DOUBTS "\n");
    yaml_append(file, lines.data);
}

int draft_text(struct text *file, const struct lessons *lessons, const struct policy *policy,
               struct error *error)
{
    CLEANUP(known_free) struct known known = known_of(policy);

    if (!file->length && lessons->needs_strict)
        text_add(file, "extends: strict\n");

    int r = 0;

    for_each_setting(setting) r = r < 0 ? r : add_entries(file, setting, lessons, &known, error);
    add_doubts(file, lessons, &known);
    return r;
}

static int check_draft(const char *path, const struct lessons *lessons,
                       const struct policy_owner *owner, struct error *error)
{
    CLEANUP(policy_free) struct policy policy = {0};
    int r = policy_load(&(struct policy_source){.file = path, .owner = *owner}, &policy, error);
    CLEANUP(known_free) struct known known = known_of(&policy);

    array_for_each(lesson, lessons->items, lessons->count)
        if (r == 0 && !lesson->doubt && setting_find(lesson->key)->allows &&
            !is_allowed(lesson, &known))
            return error_set(error, EINVAL, "its %s is not a plain list", lesson->key);
    return r;
}

/* Through a file beside it, where relative paths mean the same. */
static int replace_file(const char *path, const struct text *file, const struct lessons *lessons,
                        const struct policy_owner *owner, struct error *error)
{
    AUTO_FREE char *real = realpath(path, NULL);
    AUTO_FREE char *staged = xasprintf("%s.%d", real ? real : path, getpid());
    AUTO_CLOSE int fd = open(staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat status;
    int r = fd < 0 ? -errno : file_write_all(fd, file->data, file->length);

    if (r == 0 && real &&
        (stat(real, &status) < 0 || access(real, W_OK) < 0 || fchmod(fd, status.st_mode) < 0))
        r = -errno;
    r = r < 0 ? error_set(error, r, "%s", strerror(-r))
              : check_draft(staged, lessons, owner, error);
    if (r == 0 && (fsync(fd) < 0 || rename(staged, real ? real : path) < 0))
        r = error_errno(error, "cannot replace it");
    if (r < 0 && fd >= 0)
        unlink(staged);
    return r;
}

int draft_file(const char *path, const struct lessons *lessons, const struct policy_owner *owner,
               bool *changed, struct error *error)
{
    CLEANUP(policy_free) struct policy known = {0};
    AUTO_TEXT struct text file = {0};
    bool exists = file_read(path, DOCUMENT_BYTES_MAX, &file) != -ENOENT;
    size_t length = file.length;
    int r = exists
                ? policy_load(&(struct policy_source){.file = path, .owner = *owner}, &known, error)
                : 0;

    if (r < 0)
        return r;
    if (strlen(text_string(&file)) != file.length)
        r = error_set(error, EINVAL, "it is not in UTF-8");
    if (r == 0)
        r = draft_text(&file, lessons, exists ? &known : NULL, error);
    *changed = file.length != length;
    if (r == 0 && *changed)
        r = replace_file(path, &file, lessons, owner, error);
    if (r < 0)
        return error_set(
            error, r,
            "cannot add to %s: %s\n  It is unchanged. Without --write, learn prints the lines.",
            path, error->text);
    return 0;
}
