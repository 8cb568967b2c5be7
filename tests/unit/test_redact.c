#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "events/redact.h"

static void expect_redacted(const char *argument, const char *expected)
{
    AUTO_FREE char *actual = redact_argument(argument);

    assert_string_equal(actual, expected);
}

static void test_other_arguments_stay(void **state)
{
    static const char *const arguments[] = {
        "", "=", "=a", "1a=b", "--color=auto", "user.name=me", "/a/b=c", "test a = b", "é=1", "\\",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(arguments); i++)
        expect_redacted(arguments[i], arguments[i]);
}

static void test_assignments_lose_their_value(void **state)
{
    static const char *const cases[][2] = {
        {"A=", "A=…"},
        {"_a1=x y; z", "_a1=…"},
        {"A+=x", "A+=…"},
        {"INPUT_API-KEY=x", "INPUT_API-KEY=…"},
        {"--env=A=x y", "--env=A=…"},
        {"-eA=x", "-eA=…"},
        {"export A=x B='y z';run", "export A=… B=…;run"},
        {"env A=x\\ y run", "env A=… run"},
        {"env \"A=x y\" run", "env \"A=… run"},
        {"set; A=$(echo $(x) y) run", "set; A=… run"},
        {"set; A=${B:-x y} run", "set; A=… run"},
        {"set; A=\"unclosed x", "set; A=…"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        expect_redacted(cases[i][0], cases[i][1]);
}

static void test_no_context_lets_a_value_through(void **state)
{
    static const char *const befores[] = {"",   "a ",   "a;",  "a&&",   "a|",   "(",      "a\n",
                                          "$(", "a\t'", "[\"", "a -e ", "a -e", "a --e=", "B=1 "};
    static const char *const values[] = {"hunter2", "a=hunter2", "a\\ hunter2", "$(a hunter2)"};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(befores) * ARRAY_SIZE(values); i++) {
        AUTO_FREE char *argument =
            xasprintf("%sKEY=%s", befores[i / ARRAY_SIZE(values)], values[i % ARRAY_SIZE(values)]);
        AUTO_FREE char *redacted = redact_argument(argument);

        if (strstr(redacted, "hunter2"))
            fail_msg("%s became %s", argument, redacted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_other_arguments_stay),
        cmocka_unit_test(test_assignments_lose_their_value),
        cmocka_unit_test(test_no_context_lets_a_value_through),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
