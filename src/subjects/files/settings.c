#include "subjects/files/settings.h"

#include <limits.h>
#include <string.h>

#include "base/file.h"
#include "events/lessons.h"
#include "policy/layer.h"
#include "policy/paths.h"
#include "spec/spec.h"
#include "subjects/files/protected.h"

static int add_path(const struct policy_layer *layer, const char *text, struct strlist *list,
                    struct error *error)
{
    return layer_add_path(layer, text, false, list, error);
}

static int add_writable(const struct policy_layer *layer, const char *text, struct strlist *list,
                        struct error *error)
{
    AUTO_STRLIST struct strlist paths = {0};

    if (starts_with(text, ANYWHERE)) {
        AUTO_FREE char *entry = xstrndup(text, strlen(text) - ends_with(text, "/"));
        const char *name = entry + strnlen(entry, strlen(ANYWHERE));

        if (!name[strspn(name, ".")] || strpbrk(name, "/*?") || strlen(name) > NAME_MAX)
            return error_set(error, EINVAL, "expected one exact name after %s, not \"%.300s\"",
                             ANYWHERE, text);
        strlist_push(list, TAKE(entry));
        return 0;
    }

    int result = layer_add_path(layer, text, false, &paths, error);
    const char *home = layer->owner->home;

    /* TMPDIR=$HOME must not open all of it. */
    strlist_for_each(path, &paths)
        if (!layer->is_profile || *text != '$' || !home || !path_within(home, path))
            strlist_add(list, path);
    return result;
}

static int set_temp(const struct policy_layer *layer, const char *mode, struct strlist *list,
                    struct error *error)
{
    bool is_private = strcasecmp(mode, "private") == 0;

    (void)layer;
    if (!is_private && strcasecmp(mode, "shared") != 0)
        return error_set(error, EINVAL, "expected private or shared, not \"%.100s\"", mode);
    strlist_add(list, is_private ? "private" : "shared");
    return 0;
}

static int amend_path(struct spec *spec, bool protects, const char *path, struct error *error)
{
    if (protects) {
        strlist_add_once(VALUES(spec, paths), path);
        return spec_turn_on(spec, LG_RULE_PATH, error);
    }

    /* Asking no file system, a path that hangs can still be given up. */
    if (strlist_remove(VALUES(spec, paths), path))
        return 0;

    AUTO_FREE char *real = realpath(path, NULL);
    bool found = false;

    for (size_t i = VALUES(spec, paths)->count; real && i-- > 0;) {
        AUTO_FREE char *other = realpath(VALUES(spec, paths)->items[i], NULL);

        if (other && same_string(real, other))
            found = strlist_remove(VALUES(spec, paths), VALUES(spec, paths)->items[i]);
    }
    return found ? 0 : spec_lacks(spec, path, error);
}

static int amend_writable(struct spec *spec, bool adds, const char *path, struct error *error)
{
    return spec_amend_exceptions(
        spec, &write_allow_setting,
        RULE_BIT(WRITE_OUTSIDE) | RULE_BIT(UNCOMMITTED) | RULE_BIT(PRECIOUS), adds, path, error);
}

/* An entry above the home, such as /tmp, is no ground for what lies in that. */
static bool is_covered(json_object *entries, const char *home, const char *path)
{
    AUTO_FREE char *parent = path_parent(path);

    return json_get(entries, path) || (!same_string(path, "/") && !same_string(path, home ?: "/") &&
                                       is_covered(entries, home, parent));
}

static bool allows_write(json_object *entries, const char *home, const struct lesson *lesson)
{
    AUTO_FREE char *path = NULL;

    if (policy_path(lesson->value, "/", home, &path, &(struct error){0}) < 0)
        return false;
    /* An entry above a checkout does not lift `uncommitted`, and such a lesson has a doubt. */
    return lesson->doubt ? json_get(entries, path) != NULL : is_covered(entries, home, path);
}

const struct setting paths_setting = {
    .name = "protect.paths",
    .help = "Files and trees that are read-only to the job.",
    .flag = {"protect-path", "PATH", "make this file or tree read-only to the job"},
    .add = add_path,
    .turns_on = RULE_BIT(PATH),
    .status = "protected.paths",
    .title = "protected paths",
    .still_holds = protected_still_holds,
    .amend = amend_path,
};

const struct setting write_allow_setting = {
    .name = "write.allow",
    .help = "Paths where the job may write too, or **/NAME for that name anywhere.",
    .flag = {"allow-write", "PATH",
             "let the job write here too; **/NAME stands for that name anywhere"},
    .add = add_writable,
    .is_exception = true,
    .status = "allowed.write",
    .title = "may also write",
    .amend = amend_writable,
    .opens = "this path and all below it, for deletion too",
    .doubt = "it changes what the job did not make",
    .allows = allows_write,
};

const struct setting temp_setting = {
    .name = "temp",
    .form = SETTING_TEXT,
    .help = "Under `run`, private gives the job a TMPDIR of its own, which is removed afterwards.",
    .schema = "{'enum': ['private', 'shared']}",
    .fallback = "shared",
    .add = set_temp,
};

const struct setting ground_setting = {.name = "write.ground", .form = SETTING_FACT};
const struct setting policy_files_setting = {.name = "protect.policies", .form = SETTING_FACT};
const struct setting needs_ground_setting = {.name = "write.needs-ground", .form = SETTING_FACT};
