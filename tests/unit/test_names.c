/* The tables for the names of units, sockets and databases. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "match/names.h"
#include "policy/names.h"

static const char *const kinds[] = {"protect.units", "connect.allow", "databases.allow"};

static bool any_matches(const struct strlist *globs, const char *name)
{
    strlist_for_each(glob, globs)
        if (fnmatch(glob, name, 0) == 0)
            return true;
    return false;
}

static void a_hundred_globs_with_two_stars_match_as_fnmatch_does(void **state)
{
    AUTO_STRLIST struct strlist globs = {0};
    struct error error;

    (void)state;
    for (int i = 0; i < 100; i++)
        strlist_push(&globs, xasprintf("@*shop%d_*_ci%d", i, i % 7));
    array_for_each(kind, kinds, ARRAY_SIZE(kinds)) {
        struct policy_table table;
        size_t listed = 0;

        assert_int_equal(names_compile(setting_find(*kind), &globs, &table, &error), 0);
        assert_in_range(table.count, 1, 100 * LG_PAGE_WORDS);
        for (int i = 0; i < 110 * 7; i++) {
            AUTO_FREE char *name = xasprintf("@a_shop%d_shop200_b_ci%d", i / 7, i % 7);
            bool is_listed = lg_name_is_listed(&table, setting_find(*kind)->table,
                                               lg_address_of(name), strlen(name));

            assert_int_equal(is_listed, any_matches(&globs, name));
            listed += is_listed;
        }
        assert_int_equal(listed, 100);
        free(table.words);
    }
}

static void a_policy_does_not_compile_if_one_of_its_tables_would_not(void **state)
{
    struct policy policy;
    struct error error;

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
        policy_init(&policy);
        strlist_add(values_of(&policy.values, setting_find(kinds[i])), "@*a??????????????????????");
        assert_true(policy_check(&policy, &error) < 0);
        assert_non_null(strstr(error.text, "@*a???"));
        policy_free(&policy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hundred_globs_with_two_stars_match_as_fnmatch_does),
        cmocka_unit_test(a_policy_does_not_compile_if_one_of_its_tables_would_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
