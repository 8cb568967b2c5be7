#include "policy/settings.h"

#include <limits.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/alloc.h"
#include "base/text.h"
#include "policy/glob.h"
#include "policy/paths.h"
#include "policy/reader.h"
#include "policy/suggest.h"

#define PID_LIMIT 4194304 /* the kernel's PID_MAX_LIMIT */
#define SOCKET_PATH_MAX sizeof(((struct sockaddr_un *)NULL)->sun_path)

static int turn_on(const struct policy_layer *layer, enum lg_rule rule)
{
    layer->policy->rules[rule].state = RULE_ON;
    return 0;
}

static int find_rule(const struct policy *policy, const char *id, struct error *error)
{
    struct suggestion suggestion = {.typed = id};
    int number = policy_find_rule(policy, id);

    if (number >= 0)
        return number;
    for (size_t i = 0; i < policy->rule_count; i++)
        suggestion_consider(&suggestion, policy->rules[i].id);
    return error_set(error, ENOENT, "this policy has no rule \"%.100s\"%s", id,
                     suggestion_hint(&suggestion));
}

static int set_allow(const struct policy_layer *layer, const char *id, struct error *error)
{
    int number = find_rule(layer->policy, id, error);

    if (number < 0)
        return number;
    if (!layer->policy->rules[number].waivable)
        return error_set(error, EPERM, "the rule %s is not waivable", id);
    layer->policy->rules[number].state = RULE_OFF;
    return 0;
}

static int set_enforce(const struct policy_layer *layer, const char *id, struct error *error)
{
    int number = find_rule(layer->policy, id, error);

    return number < 0 ? number : turn_on(layer, number);
}

static int set_signals(const struct policy_layer *layer, const char *mode, struct error *error)
{
    if (strcasecmp(mode, "confined") == 0)
        return turn_on(layer, LG_RULE_SIGNAL_OUTSIDE);
    if (strcasecmp(mode, "protected-only") != 0)
        return error_set(error, EINVAL, "expected confined or protected-only, not \"%.100s\"",
                         mode);
    layer->policy->rules[LG_RULE_SIGNAL_OUTSIDE].state = RULE_OFF;
    return 0;
}

static int set_pids_max(const struct policy_layer *layer, const char *text, struct error *error)
{
    uint64_t limit = 0;

    if (strcasecmp(text, "max") != 0 && parse_number(text, PID_LIMIT, &limit) < 0)
        return error_set(error, EINVAL,
                         "expected a number up to %d, or 0 for no limit, not "
                         "\"%.100s\"",
                         PID_LIMIT, text);
    layer->policy->pids_max = (int64_t)limit;
    return 0;
}

static int set_no_checkout(const struct policy_layer *layer, const char *text, struct error *error)
{
    bool dropped;
    int result = parse_bool(text, &dropped, error);

    if (result < 0)
        return result;
    layer->policy->own_checkout = !dropped;
    layer->policy->own_checkout_dropped = dropped;
    return dropped ? 0 : turn_on(layer, LG_RULE_CHECKOUT);
}

static int add_pid(const struct policy_layer *layer, const char *text, struct error *error)
{
    AUTO_FREE char *path = NULL;
    uint64_t pid;

    if (parse_number(text, INT_MAX, &pid) < 0 || pid == 0)
        return error_set(error, EINVAL, "\"%.100s\" is not a PID", text);
    path = xasprintf("/proc/%d", (int)pid);
    if (access(path, F_OK) < 0)
        return error_set(error, ESRCH, "no such process: PID %d does not exist", (int)pid);
    *ARRAY_PUSH(layer->policy->pids, layer->policy->pid_count) = (pid_t)pid;
    return 0;
}

static int add_unit(const struct policy_layer *layer, const char *name, struct error *error)
{
    char *unit;
    int result = policy_unit_name(name, &unit, error);

    if (result == 0)
        strlist_push(&layer->policy->units, unit);
    return result;
}

static int add_checkout(const struct policy_layer *layer, const char *text, struct error *error)
{
    AUTO_FREE char *path = NULL;
    AUTO_FREE char *root = NULL;
    struct stat status;
    int result = policy_path(text, layer->dir, layer->home, &path, error);

    if (result < 0)
        return result;
    if (stat(path, &status) < 0)
        return error_errno(error, "cannot protect the checkout %s", path);
    root = policy_checkout_root(path);
    if (!root || !S_ISDIR(status.st_mode))
        return error_set(error, ENOENT, "%s is not a directory in a git checkout", path);
    strlist_push(&layer->policy->checkouts, TAKE(path));
    return turn_on(layer, LG_RULE_CHECKOUT);
}

static int add_path(const struct policy_layer *layer, const char *text, struct error *error)
{
    AUTO_FREE char *path = NULL;
    int result = policy_path(text, layer->dir, layer->home, &path, error);

    if (result < 0)
        return result;
    if ((text[0] == '$' || strchr(text, '*')) && access(path, F_OK) < 0)
        return error_set(error, EINVAL, "%.200s: variables and globs are not expanded in a path",
                         text);
    strlist_push(&layer->policy->paths, TAKE(path));
    return turn_on(layer, LG_RULE_PATH);
}

static int add_git_writable(const struct policy_layer *layer, const char *text, struct error *error)
{
    AUTO_FREE char *framed = xasprintf("/%s/", text);
    AUTO_FREE char *path = NULL;
    int result = policy_path(framed, NULL, NULL, &path, error);

    if (result < 0)
        return result;
    if (text[0] == '/' || strstr(framed, "/../") || same_string(path, "/") ||
        starts_with(framed, "/.git/"))
        return error_set(error, EINVAL,
                         "expected a path relative to the git directory, such as lfs, not "
                         "\"%.200s\"",
                         text);
    strlist_add(&layer->policy->git_writable, path + 1);
    return 0;
}

static int add_deputy_program(const struct policy_layer *layer, const char *name,
                              struct error *error)
{
    if (!*name || strpbrk(name, "/*?") || strlen(name) > NAME_MAX)
        return error_set(error, EINVAL, "expected a program's exact name, not \"%.300s\"", name);
    strlist_add(&layer->policy->deputy_programs, name);
    return turn_on(layer, LG_RULE_DEPUTY);
}

static int add_deputy_socket(const struct policy_layer *layer, const char *text,
                             struct error *error)
{
    char *path = NULL;

    if (text[0] != '@') {
        int result = policy_path(text, layer->dir, layer->home, &path, error);

        if (result < 0)
            return result;
    } else if (!text[1] || strlen(text) > SOCKET_PATH_MAX) {
        return error_set(error, EINVAL, "\"%.200s\" is not the name of an abstract socket", text);
    }
    strlist_push(&layer->policy->deputy_sockets, path ? path : xstrdup(text));
    return turn_on(layer, LG_RULE_DEPUTY);
}

static int add_env_glob(struct strlist *globs, const char *glob, struct error *error)
{
    int result;

    if (!*glob || strchr(glob, '='))
        return error_set(error, EINVAL, "expected a glob for the names of variables, without =");
    result = glob_check(glob, error);
    if (result == 0)
        strlist_add(globs, glob);
    return result;
}

static int add_strip(const struct policy_layer *layer, const char *glob, struct error *error)
{
    return add_env_glob(&layer->policy->strip_env, glob, error);
}

static int add_session(const struct policy_layer *layer, const char *glob, struct error *error)
{
    int result = add_env_glob(&layer->policy->session_env, glob, error);

    return result < 0 ? result : turn_on(layer, LG_RULE_SESSION_ENV);
}

/* A word without = may be a value that lost its name, so no message repeats it. */
static int add_binding(const struct policy_layer *layer, const char *binding, struct error *error)
{
    size_t length = strcspn(binding, "=");

    if (length == 0 || !binding[length])
        return error_set(error, EINVAL, "expected NAME=VALUE");
    if (length > NAME_MAX)
        return error_set(error, EINVAL, "the name is longer than the limit of %d bytes", NAME_MAX);
    strlist_add(&layer->policy->bindings, binding);
    return turn_on(layer, LG_RULE_SESSION_ENV);
}

/* `allow` comes last, so that it wins over whatever else its layer turns on. */
const struct setting policy_settings[] = {
    {NULL, "signals", "signals", SETTING_ONE, set_signals},
    {NULL, "pids-max", "pids-max", SETTING_ONE, set_pids_max},
    {NULL, "no-checkout", "no-checkout", SETTING_ONE, set_no_checkout},
    {"protect", "pids", "protect-pid", SETTING_LIST, add_pid},
    {"protect", "units", "protect-unit", SETTING_LIST, add_unit},
    {"protect", "checkouts", "protect-checkout", SETTING_LIST, add_checkout},
    {"protect", "paths", "protect-path", SETTING_LIST, add_path},
    {"protect", "git-writable", NULL, SETTING_LIST, add_git_writable},
    {"deputy", "programs", NULL, SETTING_LIST, add_deputy_program},
    {"deputy", "sockets", NULL, SETTING_LIST, add_deputy_socket},
    {"env", "strip", "strip-env", SETTING_LIST, add_strip},
    {"env", "session", "session-env", SETTING_LIST, add_session},
    {"env", "bind", "bind", SETTING_PAIRS, add_binding},
    {NULL, "enforce", NULL, SETTING_LIST, set_enforce},
    {NULL, "allow", "allow", SETTING_LIST, set_allow},
    {0},
};

static int compare_names(const void *a, const void *b)
{
    size_t length = strcspn(a, "=");

    return strncmp(a, b, length + 1);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void keep_key(void *key)
{
    (void)key;
}

/* Keeps the last of the items that compare as equal. */
static void drop_repeats(struct strlist *list, int (*compare)(const void *, const void *))
{
    struct strlist kept = {0};
    void *seen = NULL;

    for (size_t i = list->count; i-- > 0;)
        must_exist(tsearch(list->items[i], &seen, compare));
    strlist_for_each(item, list)
        if (*(char **)must_exist(tfind(item, &seen, compare)) == item)
            strlist_add(&kept, item);
    tdestroy(seen, keep_key);
    strlist_free(list);
    *list = kept;
}

void policy_finish(struct policy *policy)
{
    drop_repeats(&policy->units, compare_texts);
    drop_repeats(&policy->checkouts, compare_texts);
    drop_repeats(&policy->paths, compare_texts);
    drop_repeats(&policy->git_writable, compare_texts);
    drop_repeats(&policy->deputy_programs, compare_texts);
    drop_repeats(&policy->deputy_sockets, compare_texts);
    drop_repeats(&policy->bindings, compare_names);
}
