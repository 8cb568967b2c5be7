#include "subjects/commands/commands.h"

#include <string.h>

#include "events/denial.h"
#include "events/describe.h"
#include "kernel/enforcer.h"
#include "spec/hashes.h"
#include "subjects/commands/abi.h"
#include "sys/command.h"

static bool is_idle(const struct policy *policy, size_t rule)
{
    return rule == LG_RULE_SESSION_ENV && !VALUES(policy, session_env)->count &&
           !VALUES(policy, bindings)->count;
}

static void add_words(struct strlist *words, const struct strlist *phrases)
{
    strlist_for_each(phrase, phrases) {
        AUTO_FREE char *copy = xstrdup(phrase);

        for (char *rest = copy, *word; (word = strsep(&rest, " "));)
            strlist_add(words, word);
    }
}

/* An event may show the words for which a rule has refused its command. */
static void add_shown_words(struct spec *spec, const struct book *book)
{
    array_for_each(pattern, book->patterns, book->pattern_count) {
        struct strlist *words = &spec->rules[pattern->rule].words;

        if (pattern->interpreter || pattern->roles)
            continue;
        add_words(words, &pattern->lists[PATTERN_PROGRAM]);
        add_words(words, &pattern->lists[PATTERN_SUBCOMMAND]);
        add_words(words, &pattern->lists[PATTERN_ARGS]);
        add_words(words, &pattern->lists[PATTERN_WITH]);
    }
}

/* Whether the hooks must look at an exec's variables. */
static const struct setting engaged_setting = {.name = "env.engaged", .form = SETTING_FACT};

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    struct policy_tables tables;
    int r = policy_compile(policy, &tables, error);

    spec_add_table(spec, LG_TABLE_COMMANDS, tables.commands);
    spec_add_table(spec, LG_TABLE_ENV, tables.env);
    add_shown_words(spec, book_of(policy));
    if (!is_idle(policy, LG_RULE_SESSION_ENV))
        values_set(&spec->values, &engaged_setting, xstrdup("true"));
    strlist_for_each(binding, VALUES(policy, bindings)) {
        size_t length = strcspn(binding, "=");
        const char *value = binding + length + 1;

        strlist_add(&spec->variables, binding);
        spec_add_mark(spec, LG_MARK_BINDING, hash_text(binding, length),
                      hash_text(value, strlen(value)));
    }
    return r;
}

static int install(struct guard guard, const struct spec *spec, struct error *error)
{
    (void)error;
    if (IS_SET(spec, engaged))
        enforcer_slot(guard.enforcer, guard.slot->ledger.id)->flags |= LG_GUARD_ENV;
    return 0;
}

static bool is_stripped(const void *tables, const char *variable)
{
    return policy_strips(tables, variable);
}

static int launch(const struct spec *spec, struct error *error)
{
    (void)error;
    if (!spec->audit)
        command_strip_environment(is_stripped,
                                  &(struct policy_tables){.env = spec_table(spec, LG_TABLE_ENV)});
    return 0;
}

static void set_command(const struct denial *denial)
{
    event_set_arguments(denial->target, denial->harmless, denial->bytes, denial->raw->target_bytes,
                        denial->raw->flags & LG_TARGET_CUT);
}

static void set_variable(const struct denial *denial)
{
    json_set_text(denial->target, "name", denial->texts.count ? denial->texts.items[0] : "");
}

static const struct event_kind exec_kind = {LG_KIND_EXEC, "exec", .set_target = set_command};
static const struct event_kind env_kind = {LG_KIND_ENV, "env", set_variable,
                                           .hides_arguments = true};

static bool describe(struct text *text, json_object *event)
{
    json_object *target = json_get(event, "target");

    if (event_is(event, "exec")) {
        text_add(text, " exec of");
        describe_arguments(text, target);
    } else if (event_is(event, "env")) {
        json_fill(text, " exec with the variable {name}", target);
    } else {
        return false;
    }
    return true;
}

const struct subject commands_subject = {
    .settings = LIST_OF(setting, &commands_setting, &interpreters_setting, &strip_env_setting,
                        &session_env_setting, &bindings_setting, &engaged_setting),
    .kinds = LIST_OF(event_kind, &exec_kind, &env_kind),
    .is_idle = is_idle,
    .borrow = book_borrow,
    .free_policy = book_free,
    .survey = survey,
    .install = install,
    .launch = launch,
    .describe = describe,
};
