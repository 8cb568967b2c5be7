#include "events/draft.h"

#include <fcntl.h>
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

/* A home under /tmp is no ground for that. */
static bool covers(const char *entry, const char *path, const char *home)
{
    return path_within(path, entry) &&
           (!home || !path_within(path, home) || path_within(entry, home));
}

static bool is_allowed(const struct lesson *lesson, const struct policy *policy)
{
    AUTO_FREE char *path = NULL;

    if (!policy)
        return false;
    if (same_string(lesson->key, "allow")) {
        int rule = policy_find_rule(policy, lesson->value);

        return rule >= 0 && policy->rules[rule].state == RULE_OFF;
    }
    if (!same_string(lesson->key, "write.allow"))
        return strlist_has(&policy->connect_allow, lesson->value) ||
               strlist_has(&policy->databases_allow, lesson->value) ||
               strlist_has(&policy->containers_allow, lesson->value);
    /* An entry above a checkout does not lift `uncommitted`, and such a lesson has a doubt. */
    if (policy_path(lesson->value, "/", policy->home, &path, &(struct error){0}) == 0)
        strlist_for_each(entry, &policy->write_allow)
            if (lesson->doubt ? same_string(path, entry) : covers(entry, path, policy->home))
                return true;
    return false;
}

static int add_entries(struct text *file, const char *key, const struct lessons *lessons,
                       const struct policy *known, struct error *error)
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

        if (known && strstr(text_string(file), written) && !same_string(key, "write.allow"))
            continue;
        strlist_add(&values, value.data);
        strlist_add(&comments, lesson->who);
    }
    return values.count ? yaml_insert(file, key, &values, &comments, error) : 0;
}

static void add_doubt(struct text *file, const struct lesson *lesson)
{
    AUTO_TEXT struct text line = {0};

    text_add(&line, "# ");
    allowance_add_line(&line, lesson->key, lesson->value);
    if (strstr(text_string(file), line.data))
        return;
    if (!strstr(text_string(file), DOUBTS))
        yaml_append(file, DOUBTS "\n");
    text_addf(&line, "  # %s: %s\n", lesson->who, lesson->doubt);
    yaml_append(file, line.data);
}

int draft_text(struct text *file, const struct lessons *lessons, const struct policy *known,
               struct error *error)
{
    if (!file->length && lessons->needs_strict)
        text_add(file, "extends: strict\n");

    int r = add_entries(file, "write.allow", lessons, known, error);

    if (r == 0)
        r = add_entries(file, "connect.allow", lessons, known, error);
    array_for_each(lesson, lessons->items, lessons->count)
        if (lesson->doubt && !is_allowed(lesson, known))
            add_doubt(file, lesson);
    return r;
}

static int check_draft(const char *path, const struct lessons *lessons,
                       const struct policy_owner *owner, struct error *error)
{
    CLEANUP(policy_free) struct policy policy = {0};
    int r = policy_load(&(struct policy_source){.file = path, .owner = *owner}, &policy, error);

    array_for_each(lesson, lessons->items, lessons->count)
        if (r == 0 && !lesson->doubt && same_string(lesson->key, "write.allow") &&
            !is_allowed(lesson, &policy))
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
