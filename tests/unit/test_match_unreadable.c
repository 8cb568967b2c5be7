/* The matcher over an exec whose memory vanishes, as when another thread unmaps it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "policy/load.h"
#include "subjects/commands/commands.h"
#include "subjects/commands/match/layout.h"

/* Each string has a page to itself, and fits one block. The file is no script. */
#define PAGE 4096
#define FILENAME_PAGE 100
#define GONE "gone"

struct lg_source {
    lg_table table;
    __u32 argc;
    const char *const *argv;
    const char *filename;
};

static bool lg_source_read(const struct lg_source *source, __u64 address, __u64 *block)
{
    size_t page = address / PAGE;
    const char *word = page == FILENAME_PAGE ? source->filename : "";

    if (page >= 1 && page <= source->argc)
        word = source->argv[page - 1];
    memset(block, 0, LG_BLOCK_BYTES);
    memcpy(block, word, strnlen(word, LG_BLOCK_BYTES));
    return strcmp(word, GONE) != 0;
}

#define lg_source_argument(source, index) ((source)->argv[index] ? ((index) + 1ULL) * PAGE : 0)
#define lg_source_called(source) lg_source_argument((source), 0)
#define lg_source_filename(source) ((__u64)FILENAME_PAGE * PAGE)
#define lg_source_header(source) 0
#define lg_source_component(source, first) 0
#define lg_source_waived(source, rule) false

#include "subjects/commands/match/command.h"

static bool is_denied(const char *filename, const char *const argv[3])
{
    static const char text[] = "{extends: none, commands: {id: a, program: tool, subcommand: rm}}";
    struct policy_source source = {.file = "test.yaml", .content = text, .length = strlen(text)};
    CLEANUP(policy_free) struct policy policy = {0};
    CLEANUP(policy_tables_free) struct policy_tables tables = {0};
    struct lg_match match = {.source = {&tables.commands, 3, argv, filename}};
    struct error error;

    assert_int_equal(policy_load(&source, &policy, &error), 0);
    assert_int_equal(policy_compile(&policy, &tables, &error), 0);
    return lg_match_command(&match) == LG_BUILTIN_RULES;
}

#define IS_DENIED(filename, ...) is_denied((filename), (const char *const[]){__VA_ARGS__})

static void what_a_rule_needs_is_refused(void **state)
{
    (void)state;
    assert_true(IS_DENIED("tool", "tool", GONE, "x"));
    assert_true(IS_DENIED("tool", "tool", "-v", NULL));
    assert_true(IS_DENIED("tool", GONE, "rm", "x"));
    assert_true(IS_DENIED("python", "python", GONE, "x"));
    assert_true(IS_DENIED("python", "python", "-m", GONE));
    assert_true(IS_DENIED("python", "python", "tool", GONE));
}

static void what_no_rule_needs_passes(void **state)
{
    (void)state;
    assert_false(IS_DENIED("other", GONE, GONE, NULL));
    assert_false(IS_DENIED("tool", "tool", "ls", GONE));
    assert_false(IS_DENIED("python", "python", "other", GONE));
    assert_false(IS_DENIED("python", "python", "-c", GONE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_rule_needs_is_refused),
        cmocka_unit_test(what_no_rule_needs_passes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
