/* The loader and the kernel must agree on these hashes, though each walks a path its own way. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "kernel/marks.h"

static void a_parent_is_one_step_undone(void **state)
{
    __u64 parent = lg_place_root(42), name = 1;

    (void)state;
    for (int depth = 0; depth < 1000; depth++) {
        name = lg_name_step(name, depth);

        __u64 child = lg_place_child(parent, name);

        assert_true(lg_place_parent(child, name) == parent);
        parent = child;
    }
}

static void the_order_of_names_matters(void **state)
{
    __u64 root = lg_place_root(1), a = hash_name("a", 1), b = hash_name("b", 1);

    (void)state;
    assert_true(lg_place_child(lg_place_child(root, a), b) !=
                lg_place_child(lg_place_child(root, b), a));
}

static void a_name_differs_from_each_of_its_prefixes(void **state)
{
    const char name[] = "a-name-that-spans-several-words";

    (void)state;
    for (size_t length = 0; length < strlen(name); length++)
        assert_true(hash_name(name, length) != hash_name(name, strlen(name)));
}

/* A dentry's inline name may hold leftovers after its end, and is stale for a long name. */
static void the_filter_ignores_bytes_that_are_not_the_name(void **state)
{
    __u64 clean, dirty;

    (void)state;
    memcpy(&clean, ".git\0\0\0", sizeof(clean));
    memcpy(&dirty, ".git\0old", sizeof(dirty));
    assert_int_equal(lg_filter_slot(clean, 4), lg_filter_slot(dirty, 4));
    assert_int_not_equal(lg_filter_slot(clean, 8), lg_filter_slot(dirty, 8));
    assert_int_equal(lg_filter_slot(clean, LG_INLINE_NAME), lg_filter_slot(dirty, LG_INLINE_NAME));
}

static void text_is_hashed_as_fnv_1a(void **state)
{
    (void)state;
    assert_true(hash_text("a", 1) == 0xaf63dc4c8601ec8cULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parent_is_one_step_undone),
        cmocka_unit_test(the_order_of_names_matters),
        cmocka_unit_test(a_name_differs_from_each_of_its_prefixes),
        cmocka_unit_test(the_filter_ignores_bytes_that_are_not_the_name),
        cmocka_unit_test(text_is_hashed_as_fnv_1a),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
