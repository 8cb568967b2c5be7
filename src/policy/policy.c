#include "policy/policy.h"

#include <search.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "policy/glob.h"

#define UNIT_NAME_MAX 255
#define ORPHAN_GRACE_MS 2000

#define RULE(number, id, waivable, state, because)                                                 \
    [LG_RULE_##number] = {id, waivable, state, because},
const struct builtin_rule builtin_rules[LG_BUILTIN_RULES] = {LG_RULES(RULE)};

struct index_entry {
    const char *id;
    int number;
};

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct index_entry *)a)->id, ((const struct index_entry *)b)->id);
}

int policy_find_rule(const struct policy *policy, const char *id)
{
    struct index_entry wanted = {.id = id};
    struct index_entry **found = tfind(&wanted, &policy->rule_index, compare_entries);

    return found ? (*found)->number : -ENOENT;
}

int policy_add_rule(struct policy *policy, const char *id)
{
    struct index_entry *entry = xcalloc(1, sizeof(*entry));
    struct policy_rule *rule = ARRAY_PUSH(policy->rules, policy->rule_count);

    *rule = (struct policy_rule){.id = xstrdup(id), .waivable = true, .state = RULE_ON};
    *entry = (struct index_entry){rule->id, (int)policy->rule_count - 1};

    struct index_entry **slot = must_exist(tsearch(entry, &policy->rule_index, compare_entries));

    if (*slot != entry)
        free(*slot);
    *slot = entry;
    return entry->number;
}

void policy_init(struct policy *policy)
{
    *policy = (struct policy){.pids_max = -1, .orphan_grace_ms = ORPHAN_GRACE_MS};
    for (size_t i = 0; i < LG_BUILTIN_RULES; i++) {
        policy_add_rule(policy, builtin_rules[i].id);
        policy->rules[i].because = xstrdup(builtin_rules[i].because);
        policy->rules[i].waivable = builtin_rules[i].waivable;
        policy->rules[i].state = builtin_rules[i].state;
    }
}

static void free_commands(struct policy *policy)
{
    for (size_t i = 0; i < policy->pattern_count; i++) {
        free(policy->patterns[i].origin);
        for (size_t list = 0; list < PATTERN_LISTS; list++)
            strlist_free(&policy->patterns[i].lists[list]);
    }
    for (size_t i = 0; i < policy->example_count; i++) {
        free(policy->examples[i].origin);
        free(policy->examples[i].line);
        strlist_free(&policy->examples[i].argv);
    }
    free(policy->patterns);
    free(policy->examples);
}

void policy_free(struct policy *policy)
{
    struct strlist *lists[] = {
        &policy->units,
        &policy->checkouts,
        &policy->paths,
        &policy->git_writable,
        &policy->deputy_programs,
        &policy->deputy_sockets,
        &policy->strip_env,
        &policy->session_env,
        &policy->bindings,
        &policy->write_allow,
        &policy->connect_allow,
        &policy->databases_allow,
        &policy->containers_allow,
        &policy->remote_ports,
    };

    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        strlist_free(lists[i]);
    strlist_free(&policy->label_variables);
    strlist_free(&policy->label_operands);
    for (size_t i = 0; i < policy->rule_count; i++) {
        free(policy->rules[i].id);
        free(policy->rules[i].because);
        free(policy->rules[i].origin);
    }
    free_commands(policy);
    tdestroy(policy->rule_index, free);
    free(policy->rules);
    free(policy->pids);
    free(policy->file);
    free(policy->home);
    *policy = (struct policy){0};
}

static bool ends_with_any(const char *name, const char *const *suffixes)
{
    while (*suffixes && !ends_with(name, *suffixes))
        suffixes++;
    return *suffixes;
}

int policy_unit_name(const char *name, char **unit, struct error *error)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                  "0123456789:-_.\\@*?[]!";
    static const char *const with_processes[] = {".service", ".scope", ".slice", ".socket",
                                                 ".mount",   ".swap",  ".*",     NULL};
    static const char *const without[] = {".target",    ".timer",  ".path",
                                          ".automount", ".device", NULL};
    AUTO_FREE char *full =
        xasprintf("%s%s", name, ends_with_any(name, with_processes) ? "" : ".service");

    if (!*name || name[strspn(name, letters)] || strchr(".@", *name) ||
        strlen(full) > UNIT_NAME_MAX)
        return error_set(error, EINVAL, "\"%.300s\" is not the name of a unit", name);
    if (ends_with_any(name, without))
        return error_set(error, EINVAL, "the unit %s has no processes; name its service", name);
    if (strrchr(full, '.')[-1] == '@')
        return error_set(error, EINVAL,
                         "the unit %s is a template; name an instance, or all as %.*s*", name,
                         (int)strcspn(name, "@") + 1, name);
    if (strchr(name, '[') && glob_check(name, error) < 0)
        return -EINVAL;
    *unit = TAKE(full);
    return 0;
}
