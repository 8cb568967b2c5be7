/* Long words, which the matcher skims a chunk at a time, at every alignment and across pages. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/alloc.h"
#include "layout.h"
#include "policy/load.h"
#include "subjects/commands/commands.h"
#include "subjects/commands/judge.h"

#define FILLER "nenneneednexxneedlhayhayxstxxstacnnxxneeedlexxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
#define OFFSETS 70

static void compile(const char *pattern, struct policy_tables *tables)
{
    AUTO_FREE char *text =
        xasprintf("{extends: none, commands: {id: a, program: tool, %s}}", pattern);
    struct policy_source source = {.file = "test.yaml", .content = text, .length = strlen(text)};
    CLEANUP(policy_free) struct policy policy = {0};
    struct error error;

    assert_int_equal(policy_load(&source, &policy, &error), 0);
    assert_int_equal(policy_compile(&policy, tables, &error), 0);
}

/* Judges `tool HEAD…MIDDLE…TAIL NEXT` with filler of many lengths in the gaps. */
static void expect(bool denied, const struct policy_tables *tables, const char *head,
                   const char *middle, const char *tail, char *next)
{
    for (int before = 0; before < OFFSETS; before++)
        for (int after = 0; after < OFFSETS; after += 3) {
            AUTO_FREE char *word =
                xasprintf("%s%.*s%s%.*s%s", head, before, FILLER, middle, after, FILLER, tail);
            struct command command = {.argv = (char *[]){"tool", word, next, NULL}};

            if ((command_judge(&tables->commands, &command, NULL, NULL) >= 0) != denied)
                fail_msg("wrong verdict on %s", word);
        }
}

static void a_word_is_found_anywhere(void **state)
{
    CLEANUP(policy_tables_free) struct policy_tables tables = {0};

    (void)state;
    compile("args: '*needle*end'", &tables);
    expect(true, &tables, "", "needle", "end", NULL);
    expect(true, &tables, "a=", "=needle=", "end", NULL);
    expect(false, &tables, "", "needle", "endx", NULL);
    expect(false, &tables, "", "needl.", "end", NULL);
}

static void both_readings_of_a_word_keep_pace(void **state)
{
    CLEANUP(policy_tables_free) struct policy_tables both = {0};
    CLEANUP(policy_tables_free) struct policy_tables one_dies = {0};

    (void)state;
    compile("args: '*needle*', subcommand: '*stack'", &both);
    expect(true, &both, "", "needle", "stack", NULL);
    expect(false, &both, "", "needle", "stacks", NULL);
    expect(false, &both, "", "", "stack", NULL);

    compile("args: 'abcdefghijkl.', subcommand: 'abc*stack'", &one_dies);
    expect(true, &one_dies, "abcdefghijk", "", "stack", "abcdefghijkl.");
    expect(false, &one_dies, "abcdefghijk", "", "stacks", "abcdefghijkl.");
}

static void an_options_name_ends_at_its_first_equals_sign(void **state)
{
    CLEANUP(policy_tables_free) struct policy_tables tables = {0};

    (void)state;
    compile("args: 'needle*', value-options: '--*file'", &tables);
    expect(true, &tables, "--", "file=needle", "", NULL);
    expect(false, &tables, "--", "files=needle", "", NULL);
}

static void an_automaton_may_span_pages(void **state)
{
    CLEANUP(policy_tables_free) struct policy_tables tables = {0};
    const char *word = "AzAzzAzzzAzzzzAzzzzzAzzzzzzAzzzzzzzAzzzzzzzzA";
    AUTO_FREE char *pattern = xasprintf("args: '*%s*!'", word);

    (void)state;
    compile(pattern, &tables);
    assert_true(tables.commands.count > 2UL * LG_PAGE_WORDS);
    expect(true, &tables, "", word, "!", NULL);
    expect(false, &tables, "", word + 1, "!", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_word_is_found_anywhere),
        cmocka_unit_test(both_readings_of_a_word_keep_pace),
        cmocka_unit_test(an_options_name_ends_at_its_first_equals_sign),
        cmocka_unit_test(an_automaton_may_span_pages),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
