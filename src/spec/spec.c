#include "spec/spec.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "kernel/marks.h"
#include "policy/paths.h"

static json_object *list_of(json_object *record, const char *key)
{
    json_object *list = json_get(record, key);

    return list ? list : json_set(record, key, json_object_new_array());
}

static size_t index_in(json_object *list, const char *item)
{
    size_t index = 0;

    while (index < json_count(list) &&
           !same_string(json_object_get_string(json_item(list, index)), item))
        index++;
    return index;
}

bool spec_list_add(json_object *record, const char *key, const char *item)
{
    json_object *list = list_of(record, key);

    return index_in(list, item) == json_count(list) &&
           json_push(list, json_object_new_string(item));
}

bool spec_list_remove(json_object *record, const char *key, const char *item)
{
    json_object *list = list_of(record, key);

    return json_object_array_del_idx(list, index_in(list, item), 1) == 0;
}

void spec_protect_pid(const struct spec *spec, pid_t pid)
{
    json_push(list_of(spec->record, "pids"), json_object_new_int(pid));
}

static void set_list(json_object *record, const char *key, const struct strlist *items)
{
    json_object *list = list_of(record, key);

    strlist_for_each(item, items)
        json_push(list, json_object_new_string(item));
}

static void set_rules(json_object *record, const struct policy *policy)
{
    for (size_t i = 0; i < policy->rule_count; i++) {
        const struct policy_rule *rule = &policy->rules[i];
        json_object *entry = json_push(list_of(record, "rules"), json_object_new_object());

        json_set_text(entry, "id", rule->id);
        json_set_text(entry, "because", rule->because ? rule->because : "");
        json_set_bool(entry, "waivable", rule->waivable);
        json_set_bool(entry, "on", rule->state == RULE_ON);
        json_set_bool(entry, "switched_off", rule->state == RULE_OFF);
    }
}

static void set_bindings(json_object *record, const struct strlist *bindings)
{
    strlist_for_each(binding, bindings) {
        json_object *entry = json_push(list_of(record, "bindings"), json_object_new_object());
        size_t length = strcspn(binding, "=");
        const char *value = binding + length + 1;

        json_set_number(entry, "name", (int64_t)hash_text(binding, length));
        json_set_number(entry, "value", (int64_t)hash_text(value, strlen(value)));
    }
}

static int set_checkouts(json_object *record, const struct policy *policy, bool supervised,
                         struct error *error)
{
    AUTO_FREE char *current = supervised ? policy_checkout_root(".") : NULL;

    list_of(record, "checkouts");
    if (current)
        spec_list_add(record, "own_checkouts", current);
    if (current && policy->own_checkout)
        spec_list_add(record, "checkouts", current);
    strlist_for_each(path, &policy->checkouts) {
        AUTO_FREE char *root = policy_checkout_root(path);

        if (!root)
            return error_set(error, ENOENT, "%s is not in a git checkout", path);
        spec_list_add(record, "checkouts", root);
        if (!supervised)
            spec_list_add(record, "own_checkouts", root);
    }
    return 0;
}

int spec_from_policy(const struct policy *policy, bool supervised, struct spec *spec,
                     struct error *error)
{
    json_object *record = spec->record = json_object_new_object();
    int r = policy_compile(policy, &spec->tables, error);

    if (r < 0)
        return r;
    if (policy->file)
        json_set_text(record, "policy", policy->file);
    json_set_bool(record, "supervised", supervised);
    json_set_bool(record, "audit", policy->audit);
    json_set_bool(record, "engages_env", policy->session_env.count || policy->bindings.count);
    json_set_number(record, "pids_max", policy->pids_max < 0 ? 0 : policy->pids_max);
    for (size_t i = 0; i < policy->pid_count; i++)
        spec_protect_pid(spec, policy->pids[i]);
    set_rules(record, policy);
    set_bindings(record, &policy->bindings);
    set_list(record, "units", &policy->units);
    set_list(record, "paths", &policy->paths);
    set_list(record, "git_writable", &policy->git_writable);
    set_list(record, "deputy_programs", &policy->deputy_programs);
    set_list(record, "deputy_sockets", &policy->deputy_sockets);
    return set_checkouts(record, policy, supervised, error);
}

void spec_free(struct spec *spec)
{
    json_cleanup(&spec->record);
    policy_tables_free(&spec->tables);
}

int spec_check_name(const char *name, struct error *error)
{
    size_t length = 0;

    while (isalnum((unsigned char)name[length]) ||
           (length > 0 && (name[length] == '_' || name[length] == '-')))
        length++;
    if (length > 0 && length <= LG_NAME_MAX && !name[length])
        return 0;
    return error_set(error, EINVAL,
                     "\"%.100s\" is not a guard's name: use up to %d letters, digits, - and _, "
                     "starting with a letter or a digit",
                     name, LG_NAME_MAX);
}

json_object *spec_rule(json_object *record, size_t number)
{
    return json_item(json_get(record, "rules"), number);
}

bool spec_rule_on(json_object *record, size_t number)
{
    return json_get_bool(spec_rule(record, number), "on");
}
