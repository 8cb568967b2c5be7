/* The sizes of compiled tables, and the table for variables. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/text.h"
#include "policy/layer.h"
#include "policy/load.h"
#include "subjects/commands/commands.h"
#include "subjects/commands/judge.h"
#include "subjects/commands/match/env.h"
#include "subjects/commands/match/layout.h"

#define AUTO_TABLES CLEANUP(policy_tables_free)
#define AUTO_POLICY CLEANUP(policy_free)

static void load(const char *text, struct policy *policy)
{
    struct policy_source source = {
        .file = "test.yaml", .content = text, .length = strlen(text), .owner.home = "/home/tester"};
    struct error error;

    if (policy_load(&source, policy, &error) < 0)
        fail_msg("%s", error.text);
    policy_finish(policy);
}

static struct policy_tables compile(const char *text)
{
    AUTO_POLICY struct policy policy = {0};
    struct policy_tables tables;
    struct error error;

    load(text, &policy);
    if (policy_compile(&policy, &tables, &error) < 0)
        fail_msg("%s", error.text);
    return tables;
}

/* Rule N names the program HEAD N TAIL. */
static struct policy_tables compile_rules(int count, const char *head, const char *tail)
{
    AUTO_TEXT struct text text = {0};

    text_add(&text, "commands:\n");
    for (int i = 0; i < count; i++)
        text_addf(&text, "- {id: r%d, program: '%s%d%s'}\n", i, head, i, tail);
    return compile(text.data);
}

static int rule_for(const struct policy_tables *tables, char *program)
{
    struct command command = {.argv = (char *[]){program, NULL}};
    int rule = command_judge(&tables->commands, &command, NULL, NULL);

    return rule < 0 ? rule : rule - LG_BUILTIN_RULES;
}

static size_t program_automata(const struct policy_tables *tables)
{
    return tables->commands.count - tables->commands.words[LG_PROGRAM_AUTOMATA] - 1;
}

static uint32_t class_of(const struct policy_tables *tables, const char *name)
{
    uint32_t state = lg_env_start(&tables->env);

    while (*name)
        state = lg_env_step(&tables->env, state, *name++);
    return lg_env_class(&tables->env, state);
}

static void the_profiles_are_small(void **state)
{
    AUTO_TABLES struct policy_tables none = compile("extends: none");
    AUTO_TABLES struct policy_tables hermes = compile("extends: hermes");

    (void)state;
    assert_int_equal(none.commands.count + none.env.count, 0);
    assert_int_equal(rule_for(&none, "reboot"), -1);
    assert_in_range((hermes.commands.count + hermes.env.count) * sizeof(uint32_t), 1, 150000);
}

static void a_thousand_programs_share_one_automaton(void **state)
{
    static const char *const shapes[][2] = {
        {"tool-", "-x"}, {"tool-", "-*"}, {"*-", "-x"}, {"*-", "-*"}, {"tool-", "-*x"}};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
        AUTO_TABLES struct policy_tables tables = compile_rules(1000, shapes[i][0], shapes[i][1]);

        assert_int_equal(program_automata(&tables), 1);
        assert_int_equal(rule_for(&tables, "tool-999-x"), 999);
        assert_int_equal(rule_for(&tables, "tool-1000-x"), -1);
    }
}

static void programs_that_do_not_fit_one_automaton_are_split(void **state)
{
    AUTO_TABLES struct policy_tables tables = compile_rules(100, "*-", "-*.sh");

    (void)state;
    assert_true(program_automata(&tables) > 1);
    assert_int_equal(rule_for(&tables, "a-0-b.sh"), 0);
    assert_int_equal(rule_for(&tables, "a-99-b.sh"), 99);
    assert_int_equal(rule_for(&tables, "a-99-42-b.sh"), 42);
    assert_int_equal(rule_for(&tables, "a-99-b.py"), -1);
}

static void variables_are_classified_by_name(void **state)
{
    AUTO_TABLES struct policy_tables tables =
        compile("env: {strip: [APP_*, '*TOKEN*'], session: [APP_KEY], bind: ['B*=1']}");

    (void)state;
    assert_int_equal(class_of(&tables, "APP_"), LG_ENV_STRIP);
    assert_int_equal(class_of(&tables, "MY_TOKEN_FILE"), LG_ENV_STRIP);
    assert_int_equal(class_of(&tables, "APP_KEY"), LG_ENV_STRIP | LG_ENV_SESSION);
    assert_int_equal(class_of(&tables, "APP_KEYS"), LG_ENV_STRIP);
    assert_int_equal(class_of(&tables, "B*"), LG_ENV_SESSION);
    assert_int_equal(class_of(&tables, "BC"), 0);
    assert_true(policy_strips(&tables, "APP_X=1"));
    assert_false(policy_strips(&tables, "app_x=TOKEN"));
}

static void the_last_binding_of_a_name_wins(void **state)
{
    AUTO_POLICY struct policy policy = {0};

    (void)state;
    load("env: {bind: [A=1, AB=2=3, A=]}", &policy);
    assert_int_equal(VALUES(&policy, bindings)->count, 2);
    assert_string_equal(VALUES(&policy, bindings)->items[0], "AB=2=3");
    assert_string_equal(VALUES(&policy, bindings)->items[1], "A=");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_profiles_are_small),
        cmocka_unit_test(a_thousand_programs_share_one_automaton),
        cmocka_unit_test(programs_that_do_not_fit_one_automaton_are_split),
        cmocka_unit_test(variables_are_classified_by_name),
        cmocka_unit_test(the_last_binding_of_a_name_wins),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
