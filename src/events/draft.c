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
    json_object *paths;
    json_object *names;
};

static void add_to_set(json_object **set, const struct strlist *items)
{
    strlist_for_each(item, items)
        json_tally(set, item);
}

static struct known known_of(const struct policy *policy)
{
    struct known known = {.policy = policy};

    if (!policy)
        return known;
    add_to_set(&known.paths, &policy->write_allow);
    add_to_set(&known.names, &policy->connect_allow);
    add_to_set(&known.names, &policy->databases_allow);
    add_to_set(&known.names, &policy->containers_allow);
    return known;
}

static void known_free(struct known *known)
{
    json_cleanup(&known->paths);
    json_cleanup(&known->names);
}

/* An entry above the home, such as /tmp, is no ground for what lies in that. */
static bool is_covered(const char *path, const struct known *known)
{
    AUTO_FREE char *parent = path_parent(path);

    if (json_get(known->paths, path))
        return true;
    return !same_string(path, "/") && !same_string(path, known->policy->home ?: "/") &&
           is_covered(parent, known);
}

static bool is_allowed(const struct lesson *lesson, const struct known *known)
{
    const struct policy *policy = known->policy;
    AUTO_FREE char *path = NULL;

    if (!policy)
        return false;
    if (same_string(lesson->key, "allow")) {
        int rule = policy_find_rule(policy, lesson->value);

        return rule >= 0 && policy->rules[rule].state == RULE_OFF;
    }
    if (!same_string(lesson->key, "write.allow"))
        return json_get(known->names, lesson->value);
    if (policy_path(lesson->value, "/", policy->home, &path, &(struct error){0}) < 0)
        return false;
    /* An entry above a checkout does not lift `uncommitted`, and such a lesson has a doubt. */
    return lesson->doubt ? json_get(known->paths, path) != NULL : is_covered(path, known);
}

static int add_entries(struct text *file, const char *key, const struct lessons *lessons,
                       const struct known *known, struct error *error)
{
    AUTO_STRLIST struct strlist values = {0};
    AUTO_STRLIST struct strlist comments = {0};

    array_for_each(lesson, lessons->items, lessons->count) {
        AUTO_TEXT struct text value = {0};

        if (lesson->doubt || !same_string(lesson->key, key) || is_allowed(lesson, known))
            continue;
        allowance_add_value(&value, lesson->value);

        /* A policy holds a host as its addresses, so only its text shows that it is there. */
        AUTO_FREE char *written = xasprintf("%s  #", value.data);

        if (known->policy && !same_string(key, "write.allow") && strstr(text_string(file), written))
            continue;
        strlist_add(&values, value.data);
        strlist_add(&comments, lesson->who);
    }
    return values.count ? yaml_insert(file, key, &values, &comments, error) : 0;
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

    int r = add_entries(file, "write.allow", lessons, &known, error);

    if (r == 0)
        r = add_entries(file, "connect.allow", lessons, &known, error);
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
        if (r == 0 && !lesson->doubt && same_string(lesson->key, "write.allow") &&
            !is_allowed(lesson, &known))
            return error_set(error, EINVAL, "its write.allow is not a plain list");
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
