#include "policy/settings.h"

#include <ctype.h>
#include <limits.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/alloc.h"
#include "base/file.h"
#include "policy/endpoint.h"
#include "policy/glob.h"
#include "policy/hosts.h"
#include "policy/paths.h"
#include "policy/reader.h"
#include "policy/suggest.h"

#define PID_LIMIT 4194304 /* the kernel's PID_MAX_LIMIT */
#define MEMORY_MIN (1 << 20)
#define ORPHAN_GRACE_MAX 3600
#define LABEL_OPERAND_MAX 64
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
                         "expected a number up to %d, or 0 for no limit, not \"%.100s\"", PID_LIMIT,
                         text);
    layer->policy->pids_max = (int64_t)limit;
    return 0;
}

static int set_orphan_grace(const struct policy_layer *layer, const char *text, struct error *error)
{
    char *unit;
    double number = strtod(text, &unit);
    double ms = strcasecmp(unit, "ms") == 0 ? number : number * 1000;

    if (!isdigit((unsigned char)*text) || ms > ORPHAN_GRACE_MAX * 1000 ||
        (*unit && strcasecmp(unit, "s") != 0 && strcasecmp(unit, "ms") != 0))
        return error_set(error, EINVAL,
                         "expected up to %d seconds, as 5, 0.5s or 200ms, not \"%.100s\"",
                         ORPHAN_GRACE_MAX, text);
    layer->policy->orphan_grace_ms = (int64_t)ms;
    return 0;
}

static int set_memory_max(const struct policy_layer *layer, const char *text, struct error *error)
{
    layer->policy->memory_max = 0;
    if (strcasecmp(text, "max") == 0 || (parse_size(text, &layer->policy->memory_max) == 0 &&
                                         layer->policy->memory_max >= MEMORY_MIN))
        return 0;
    return error_set(
        error, EINVAL,
        "expected max, or a size of at least 1M with its unit, as 512M or 1.5G, not \"%.100s\"",
        text);
}

static int set_oom_victim(const struct policy_layer *layer, const char *text, struct error *error)
{
    return parse_bool(text, &layer->policy->oom_victim, error);
}

static int set_temp(const struct policy_layer *layer, const char *mode, struct error *error)
{
    layer->policy->private_temp = strcasecmp(mode, "private") == 0;
    if (!layer->policy->private_temp && strcasecmp(mode, "shared") != 0)
        return error_set(error, EINVAL, "expected private or shared, not \"%.100s\"", mode);
    return 0;
}

static int set_offline(const struct policy_layer *layer, const char *text, struct error *error)
{
    int result = parse_bool(text, &layer->policy->offline, error);

    return result < 0 || !layer->policy->offline ? result : turn_on(layer, LG_RULE_REMOTE);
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
    uint64_t pid;

    if (parse_number(text, INT_MAX, &pid) < 0 || pid == 0)
        return error_set(error, EINVAL, "\"%.100s\" is not a PID", text);

    AUTO_FREE char *path = xasprintf("/proc/%d", (int)pid);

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
    int result = policy_path(text, layer->dir, layer->owner->home, &path, error);

    if (result < 0)
        return result;
    if (stat(path, &status) < 0)
        return error_errno(error, "cannot protect the checkout %s", path);
    result = policy_checkout_root(path, &root, error);
    if (result < 0)
        return result;
    if (!root || !S_ISDIR(status.st_mode))
        return error_set(error, ENOENT, "%s is not a directory in a git checkout", path);
    strlist_push(&layer->policy->checkouts, TAKE(path));
    return 0;
}

static int add_expanded(const struct policy_layer *layer, const char *text, const char *home,
                        bool takes_globs, struct strlist *list, struct error *error)
{
    AUTO_FREE char *path = NULL;
    int result = policy_path(text, layer->dir, home, &path, error);

    if (result < 0)
        return result;

    bool has_stray_glob = strchr(text, '*') && !takes_globs;

    if (!layer->is_profile && (text[0] == '$' || has_stray_glob) && access(path, F_OK) < 0)
        return error_set(error, EINVAL,
                         "%.200s: variables and globs are not expanded in a path, but for a "
                         "leading ${NAME}",
                         text);
    strlist_push(list, TAKE(path));
    return 0;
}

/* A changed HOME, or --user, must not leave the real files out: "~" stands for each home. */
static int add_to_paths(const struct policy_layer *layer, const char *typed, bool takes_globs,
                        struct strlist *list, struct error *error)
{
    AUTO_FREE char *text = policy_expand(typed, layer->owner->uid);

    if (!text && !layer->is_profile)
        return error_set(error, EINVAL,
                         "%.200s: the variable holds no absolute path; give a default, as in "
                         "${NAME:-~/dir}",
                         typed);

    int result = text ? add_expanded(layer, text, layer->owner->home, takes_globs, list, error) : 0;

    strlist_for_each(home, &layer->owner->other_homes)
        if (result == 0 && text && *text == '~')
            result = add_expanded(layer, text, home, takes_globs, list, error);
    return result;
}

static int add_path(const struct policy_layer *layer, const char *text, struct error *error)
{
    return add_to_paths(layer, text, false, &layer->policy->paths, error);
}

static int add_writable(const struct policy_layer *layer, const char *text, struct error *error)
{
    AUTO_STRLIST struct strlist paths = {0};

    if (starts_with(text, ANYWHERE)) {
        AUTO_FREE char *entry = xstrndup(text, strlen(text) - ends_with(text, "/"));
        const char *name = entry + strnlen(entry, strlen(ANYWHERE));

        if (!name[strspn(name, ".")] || strpbrk(name, "/*?") || strlen(name) > NAME_MAX)
            return error_set(error, EINVAL, "expected one exact name after %s, not \"%.300s\"",
                             ANYWHERE, text);
        strlist_push(&layer->policy->write_allow, TAKE(entry));
        return 0;
    }

    int result = add_to_paths(layer, text, false, &paths, error);
    const char *home = layer->owner->home;

    /* TMPDIR=$HOME must not open all of it. */
    strlist_for_each(path, &paths)
        if (!layer->is_profile || *text != '$' || !home || !path_within(home, path))
            strlist_add(&layer->policy->write_allow, path);
    return result;
}

static int add_endpoint(const struct policy_layer *layer, const char *text, struct error *error)
{
    if (!endpoint_is_path(text))
        return endpoint_add(text, &layer->policy->connect_allow, error);

    AUTO_STRLIST struct strlist paths = {0};
    int result = add_to_paths(layer, text, true, &paths, error);

    for (size_t i = 0; result == 0 && i < paths.count; i++)
        result = endpoint_add(paths.items[i], &layer->policy->connect_allow, error);
    return result;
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

static int add_deputy_socket(const struct policy_layer *layer, const char *text,
                             struct error *error)
{
    char *path = NULL;

    if (!strchr("@/~.", text[0]) && (strchr(text, ':') || !text[strspn(text, "0123456789.")]))
        return error_set(error, EINVAL,
                         "\"%.200s\" is an address, and this rule knows only Unix sockets: give "
                         "a path, or @NAME",
                         text);
    if (text[0] != '@') {
        int result = policy_path(text, layer->dir, layer->owner->home, &path, error);

        if (result < 0)
            return result;
    } else if (!text[1] || strlen(text) > SOCKET_PATH_MAX) {
        return error_set(error, EINVAL, "\"%.200s\" is not the name of an abstract socket", text);
    }
    strlist_push(&layer->policy->deputy_sockets, path ?: xstrdup(text));
    return 0;
}

static int check_port(const char *text, struct error *error)
{
    uint64_t port;

    if (parse_number(text, UINT16_MAX, &port) < 0 || port == 0)
        return error_set(error, EINVAL, "\"%.100s\" is not a port", text);
    return 0;
}

static int check_object_path(const char *path, struct error *error)
{
    if (*path != '/' || ends_with(path, "/") || path[strspn(path, ALNUM "_/")])
        return error_set(error, EINVAL, "\"%.200s\" is not the path of a D-Bus object", path);
    return 0;
}

static int check_operation(const char *name, struct error *error)
{
    if (!*name || name[strspn(name, ALNUM "_ ")] || strlen(name) >= LG_BUS_TEXT_BYTES - 1)
        return error_set(error, EINVAL,
                         "expected the exact name of a method or a request, such as CreateItem or "
                         "ADD_IDENTITY, not \"%.200s\"",
                         name);
    return 0;
}

static int check_request(const char *name, struct error *error)
{
    if (name[strspn(name, UPPER_CASE DIGITS "_ ")])
        return error_set(error, EINVAL, "expected a request's name in upper case, not \"%.200s\"",
                         name);
    return check_operation(name, error);
}

static int check_name_glob(const char *glob, struct error *error)
{
    return *glob ? glob_check(glob, error) : error_set(error, EINVAL, "a name is empty");
}

static int check_program(const char *name, struct error *error)
{
    if (!*name || strpbrk(name, "/*?") || strlen(name) > NAME_MAX)
        return error_set(error, EINVAL, "expected a program's exact name, not \"%.300s\"", name);
    return 0;
}

static int check_env_glob(const char *glob, struct error *error)
{
    if (!*glob || strchr(glob, '='))
        return error_set(error, EINVAL, "expected a glob for the names of variables, without =");
    return glob_check(glob, error);
}

/* A word without = may be a value that lost its name, so no message repeats it. */
static int check_binding(const char *binding, struct error *error)
{
    size_t length = strcspn(binding, "=");

    if (length == 0 || !binding[length])
        return error_set(error, EINVAL, "expected NAME=VALUE");
    if (length > NAME_MAX)
        return error_set(error, EINVAL, "the name is longer than the limit of %d bytes", NAME_MAX);
    return 0;
}

/* A word with = may hold a value, so no message repeats it. */
static int check_label_variable(const char *name, struct error *error)
{
    if (!*name || strpbrk(name, "=*?[$ "))
        return error_set(error, EINVAL, "expected the exact name of a variable");
    return 0;
}

static int check_label_operand(const char *pair, struct error *error)
{
    size_t length = strcspn(pair, "=/*?[");
    uint64_t number = 0;

    if (!length || pair[length] != '=' ||
        parse_number(pair + length + 1, LABEL_OPERAND_MAX, &number) < 0 || !number)
        return error_set(error, EINVAL,
                         "expected a script's exact name, and a number from 1 to %d, not "
                         "\"%.200s\"",
                         LABEL_OPERAND_MAX, pair);
    return 0;
}

#define LIST(member) SETTING_LIST, .list = offsetof(struct policy, member)
#define PAIRS(member) SETTING_PAIRS, .list = offsetof(struct policy, member)
#define TURNS_ON(rule) .turns_on = LG_RULE_##rule

const struct setting policy_settings[SETTINGS] = {
    [SETTING_SIGNALS] = {NULL, "signals", SETTING_ONE, .apply = set_signals},
    [SETTING_PIDS_MAX] = {NULL, "pids-max", SETTING_ONE, .apply = set_pids_max},
    [SETTING_ORPHAN_GRACE] = {NULL, "orphan-grace", SETTING_ONE, .apply = set_orphan_grace},
    [SETTING_MEMORY_MAX] = {NULL, "memory-max", SETTING_ONE, .apply = set_memory_max},
    [SETTING_OOM_VICTIM] = {NULL, "oom-victim", SETTING_ONE, .apply = set_oom_victim},
    [SETTING_TEMP] = {NULL, "temp", SETTING_ONE, .apply = set_temp},
    [SETTING_NO_CHECKOUT] = {NULL, "no-checkout", SETTING_ONE, .apply = set_no_checkout},
    [SETTING_PIDS] = {"protect", "pids", SETTING_LIST, .apply = add_pid},
    [SETTING_UNITS] = {"protect", "units", LIST(units), .apply = add_unit},
    [SETTING_CHECKOUTS] = {"protect", "checkouts", LIST(checkouts), .apply = add_checkout,
                           TURNS_ON(CHECKOUT)},
    [SETTING_PATHS] = {"protect", "paths", LIST(paths), .apply = add_path, TURNS_ON(PATH)},
    [SETTING_GIT_WRITABLE] = {"protect", "git-writable", LIST(git_writable),
                              .apply = add_git_writable},
    [SETTING_DEPUTY_PROGRAMS] = {"deputy", "programs", LIST(deputy_programs),
                                 .check = check_program, TURNS_ON(DEPUTY)},
    [SETTING_DEPUTY_SOCKETS] = {"deputy", "sockets", LIST(deputy_sockets),
                                .apply = add_deputy_socket, TURNS_ON(DEPUTY)},
    [SETTING_WRITE_ALLOW] = {"write", "allow", LIST(write_allow), .apply = add_writable},
    [SETTING_CONNECT_ALLOW] = {"connect", "allow", LIST(connect_allow), .apply = add_endpoint},
    [SETTING_REMOTE_PORTS] = {"connect", "remote-ports", LIST(remote_ports), .check = check_port,
                              .keeps_repeats = true},
    [SETTING_OFFLINE] = {"connect", "offline", SETTING_ONE, .apply = set_offline},
    [SETTING_SHARED_PORTS] = {"connect", "shared-ports", LIST(shared_ports), .check = check_port},
    [SETTING_KEYRING_OBJECTS] = {"keyring", "objects", LIST(keyring_objects),
                                 .check = check_object_path},
    [SETTING_KEYRING_REQUESTS] = {"keyring", "requests", LIST(keyring_requests),
                                  .check = check_request},
    [SETTING_KEYRING_ALLOW] = {"keyring", "allow", LIST(keyring_allow), .check = check_operation},
    [SETTING_DATABASES_ALLOW] = {"databases", "allow", LIST(databases_allow),
                                 .check = check_name_glob},
    [SETTING_CONTAINERS_ALLOW] = {"containers", "allow", LIST(containers_allow),
                                  .check = check_name_glob},
    [SETTING_STRIP_ENV] = {"env", "strip", LIST(strip_env), .check = check_env_glob,
                           .keeps_repeats = true},
    [SETTING_SESSION_ENV] = {"env", "session", LIST(session_env), .check = check_env_glob,
                             TURNS_ON(SESSION_ENV), .keeps_repeats = true},
    [SETTING_BIND] = {"env", "bind", PAIRS(bindings), .check = check_binding,
                      TURNS_ON(SESSION_ENV)},
    [SETTING_LABEL_VARIABLES] = {"label", "variables", LIST(label_variables),
                                 .check = check_label_variable, .keeps_repeats = true},
    [SETTING_LABEL_OPERANDS] = {"label", "operands", PAIRS(label_operands),
                                .check = check_label_operand, .keeps_repeats = true},
    [SETTING_SHOWN_WORDS] = {"arguments", "show", LIST(shown_words), .check = check_name_glob},
    [SETTING_SHOWN_OPERANDS] = {"arguments", "operands", PAIRS(shown_operands),
                                .check = check_label_operand, .keeps_repeats = true},
    [SETTING_SECRET_SIGNS] = {"arguments", "hide-after", LIST(secret_signs),
                              .check = check_name_glob},
    [SETTING_ENFORCE] = {NULL, "enforce", SETTING_LIST, .apply = set_enforce},
    [SETTING_ALLOW] = {NULL, "allow", SETTING_LIST, .apply = set_allow},
};

struct strlist *setting_list(const struct setting *setting, const struct policy *policy)
{
    return (void *)((const char *)policy + setting->list);
}

int setting_apply(const struct setting *setting, const struct policy_layer *layer,
                  const char *value, struct error *error)
{
    int result =
        setting->check ? setting->check(value, error) : setting->apply(layer, value, error);

    if (result == 0 && setting->check)
        strlist_add(setting_list(setting, layer->policy), value);
    return result == 0 && setting->turns_on ? turn_on(layer, setting->turns_on) : result;
}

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
    hosts_resolve(&policy->connect_allow);
    if (policy->rules[LG_RULE_UNCOMMITTED].state == RULE_ON)
        policy->own_checkout = !policy->own_checkout_dropped;
    array_for_each(setting, policy_settings, SETTINGS)
        if (setting->list && !setting->keeps_repeats)
            drop_repeats(setting_list(setting, policy),
                         setting->form == SETTING_PAIRS ? compare_names : compare_texts);
}
