#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "initlint/variables.h"

/* Returns NULL if Compose would refuse the text. */
static char *interpolate(const char *text)
{
    struct expansion expansion = {0};
    AUTO_VARIABLES struct variables variables = {
        .expansion = &expansion,
        .compose = true,
        .strict = true,
    };

    variables_assign(&variables, "SET=value");
    variables_assign(&variables, "EMPTY=");

    AUTO_FREE char *expanded = variables_expand(&variables, text);

    return expansion.failure ? NULL : TAKE(expanded);
}

static void test_forms(void **state)
{
    static const char *const cases[][2] = {
        {"$SET/${SET}s$UNSET", "value/values"},
        {"${SET:-d} ${EMPTY:-d} ${UNSET:-d}", "value d d"},
        {"${SET-d} ${EMPTY-d} ${UNSET-d}", "value  d"},
        {"${SET:+r} ${EMPTY:+r} ${UNSET:+r}", "r  "},
        {"${SET+r} ${EMPTY+r} ${UNSET+r}", "r r "},
        {"${SET:?why}${EMPTY?why}", "value"},
        {"${UNSET:-${EMPTY:-a $SET}}!", "a value!"},
        {"${SET:-${UNSET:?not needed}}", "value"},
        {"$$SET $$$SET $1 $", "$SET $value $1 $"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_FREE char *expanded = interpolate(cases[i][0]);

        assert_non_null(expanded);
        assert_string_equal(expanded, cases[i][1]);
    }
}

static void test_refusals(void **state)
{
    static const char *const cases[] = {
        "${UNSET?why}", "${EMPTY:?why}", "${SET", "${SET:-", "${}", "${SET/a/b}",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_null(interpolate(cases[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_forms),
        cmocka_unit_test(test_refusals),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
