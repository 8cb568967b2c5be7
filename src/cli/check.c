#include <string.h>

#include "base/alloc.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/cli.h"
#include "policy/inherited.h"
#include "policy/names.h"
#include "subjects/commands/commands.h"

struct check_flags {
    bool json;
};

#define INSIDE_NOTE                                                                                \
    "check asks only the command rules, and about this one exec: it does not look inside "         \
    "`sh -c`, a script or a wrapper such as env or sudo. `run --audit` shows what every rule "     \
    "would say."

static void print_verdict_json(const struct cli_args *args, const struct policy *policy,
                               const struct command *command, const struct policy_rule *rule)
{
    AUTO_JSON json_object *verdict = json_object_new_object();

    json_set_text(verdict, "verdict", rule ? "denied" : "allowed");
    json_set_bool(verdict, "allowed", !rule);
    json_set_text(verdict, "rule", rule ? rule->id : NULL);
    if (rule) {
        json_set_text(verdict, "because", rule->because);
        json_set_bool(verdict, "waivable", rule->waivable);
        json_set_text(verdict, "origin", rule->origin);
    }
    json_set(verdict, "argv", json_texts(&(struct strlist){args->operands, args->operand_count}));
    json_set_text(verdict, "file", command->real_path);
    json_set_text(verdict, "policy", policy->file);
    json_set_text(verdict, "profile", policy->profile);
    json_set_text(verdict, "note", INSIDE_NOTE);
    puts(json_line(verdict));
}

static void print_no_match(const struct policy *policy)
{
    bool some_are_off = false;

    for (size_t i = 0; i < policy->rule_count; i++)
        some_are_off |= policy->rules[i].origin && policy->rules[i].state == RULE_OFF;
    printf("no command rule names it%s\n", some_are_off ? ", of those that are on" : "");
    puts("  The file rules judge it when it runs, as do those for signals and connections.");
    if (policy->rules[LG_RULE_WRITE_OUTSIDE].state != RULE_ON)
        puts(
            "  The rule write-outside is not on, so it may change any file that is not protected.");
    puts("  " INSIDE_NOTE);
}

static int check_command(const struct cli_args *args, const struct policy *policy,
                         const struct policy_tables *tables)
{
    const struct check_flags *flags = args->flags;
    CLEANUP(command_free) struct command command = {.argv = args->operands};

    command_find(&command);

    int number = command_judge(&tables->commands, &command, NULL, NULL);
    const struct policy_rule *rule = number < 0 ? NULL : &policy->rules[number];

    if (flags->json) {
        print_verdict_json(args, policy, &command, rule);
    } else if (number >= 0) {
        print_line("denied by rule %s: %s", rule->id, rule->because);
        print_line("  defined at %s", rule->origin);
    } else {
        print_no_match(policy);
    }
    return rule ? 1 : 0;
}

static void describe_rules(const struct policy *policy, json_object *summary)
{
    json_object *rules = json_set(summary, "rules", json_object_new_array());
    json_object *off = json_set(summary, "off", json_object_new_array());

    for (size_t i = 0; i < policy->rule_count; i++) {
        const struct policy_rule *rule = &policy->rules[i];
        json_object *entry;

        if (rule->state == RULE_OFF)
            json_push(off, json_text(rule->id));
        if (rule->state != RULE_ON || SUBJECTS_ASK(is_idle, policy, i))
            continue;
        entry = json_push(rules, json_object_new_object());
        json_set_text(entry, "id", rule->id);
        json_set_text(entry, "because", rule->because);
        json_set_bool(entry, "waivable", rule->waivable);
        json_set_text(entry, "origin", rule->origin);
    }
}

/* Under the keys of a policy file. */
static void describe_settings(const struct policy *policy, json_object *settings)
{
    for_each_setting(setting)
    {
        bool is_listed =
            !setting->is_unlisted && setting->form != SETTING_NODE && setting->form != SETTING_FACT;
        json_object *value = is_listed ? values_json(&policy->values, setting) : NULL;

        if (value)
            json_set(settings, setting->listed_as ?: setting->name, value);
    }
}

static void describe_additions(const struct policy *policy, json_object *summary)
{
    json_object *added = json_set(summary, "added", json_object_new_object());

    json_object_object_foreach(json_get(summary, "settings"), key, value)
        inherited_leave_out(&policy->inherited, key, value, added);
}

static void print_setting(const char *key, json_object *value)
{
    AUTO_TEXT struct text items = {0};

    if (!json_object_is_type(value, json_type_array))
        text_add(&items, json_object_get_string(value));
    json_for_each(item, value)
        text_addf(&items, "%s%s", items.length ? ", " : "", json_object_get_string(item));
    if (items.length)
        print_line("  %-22s%s", key, items.data);
}

static void print_summary(json_object *summary)
{
    json_object *added = json_get(summary, "added");

    print_line("profile: %s", json_get_text(summary, "profile"));
    puts("rules in force:");
    json_for_each(rule, json_get(summary, "rules"))
        print_line("  %-21s %s%s", json_get_text(rule, "id"),
                   json_get_bool(rule, "waivable") ? "" : "(not waivable) ",
                   json_get_text(rule, "because"));
    puts("settings:");
    json_object_object_foreach(json_get(summary, "settings"), key, value)
        if (!json_object_is_type(value, json_type_array))
            print_setting(key, value);
    printf("added to the profile's lists, which `check --json` shows whole:%s\n",
           json_object_object_length(added) ? "" : " nothing");
    json_object_object_foreach(added, list, entries)
        print_setting(list, entries);
    if (json_get_number(summary, "examples"))
        printf("examples: %zu run, %zu failed\n", (size_t)json_get_number(summary, "examples"),
               json_count(json_get(summary, "failures")));
}

static int check_policy(const struct cli_args *args, const struct policy *policy,
                        const struct policy_tables *tables)
{
    const struct check_flags *flags = args->flags;
    AUTO_JSON json_object *summary = json_object_new_object();
    AUTO_STRLIST struct strlist failures = {0};

    json_set_text(summary, "policy", policy->file);
    json_set_text(summary, "profile", policy->profile);
    describe_rules(policy, summary);
    describe_settings(policy, json_set(summary, "settings", json_object_new_object()));
    describe_additions(policy, summary);
    json_set_number(summary, "examples", (int64_t)examples_run(policy, tables, &failures));
    json_set(summary, "failures", json_texts(&failures));
    if (flags->json)
        puts(json_line(summary));
    else
        print_summary(summary);
    strlist_for_each(failure, &failures)
        error_printf(1, "%s", failure);
    return failures.count ? 1 : 0;
}

static int check_main(const struct cli_args *args)
{
    AUTO_USER struct user user = {0};
    CLEANUP(policy_free) struct policy policy = {0};
    CLEANUP(policy_tables_free) struct policy_tables tables = {0};
    struct error error;

    user_by_id(geteuid(), &user);
    if (policy_from_flags(&args->policy,
                          &(struct user){.uid = user.uid, .home = (char *)user_home(&user)},
                          &(struct user){0}, &policy, &error) < 0 ||
        policy_check(&policy, &error) < 0 || policy_compile(&policy, &tables, &error) < 0)
        return error_print(&error, EXIT_USAGE);
    policy_announce(&policy);
    return args->operand_count ? check_command(args, &policy, &tables)
                               : check_policy(args, &policy, &tables);
}

static const struct cli_option check_options[] = {
    {"json", NULL, "print one JSON object", false, CLI_INTO(check_flags, json)},
    {0},
};

CLI_VERB(check_verb) = {
    .name = "check",
    .position = 80,
    .operands = "[-- ARGV...]",
    .summary = "try a command against the policy, or validate the policy",
    .description =
        "Says whether a command rule names a command, and if so, which and why. It runs the "
        "kernel's own matcher, and needs no root. The command is not run, so the rules for files, "
        "signals and connections have no say.\n\n" INSIDE_NOTE
        "\n\nWithout a command, it validates the policy, lists the rules in force and what was "
        "added "
        "to the profile, and runs the examples.\n\nThe exit status is 0 if all is well, 1 if the "
        "command is denied or an "
        "example fails, and 2 for a bad policy.",
    .example = "liveguard-bpf check -- systemctl restart nginx\n"
               "liveguard-bpf check --policy ci.yaml",
    .options = check_options,
    .flags_size = sizeof(struct check_flags),
    .takes_policy = true,
    .takes_command = true,
    .main = check_main,
};
