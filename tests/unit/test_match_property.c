/* The compiled tables against a plain reference. tests/guest sends a sample through the kernel. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/compare.h"

#define POLICIES 200
#define COMMANDS 200

static void tables_agree_with_the_reference(void **state)
{
    struct tally tally = {0};

    (void)state;
    for (uint64_t seed = 1; seed <= POLICIES; seed++) {
        compare_with_reference(&(struct dice){.seed = seed}, COMMANDS, &tally);
        if (tally.disagreed)
            fail_msg("seed %d", (int)seed);
    }
    assert_true(tally.allowed > POLICIES * COMMANDS / 5);
    assert_true(tally.denied > POLICIES * COMMANDS / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tables_agree_with_the_reference)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
