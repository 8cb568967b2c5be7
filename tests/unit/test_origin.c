/* Whose a name in a work tree is, after the calls that real tools make. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/work_tree.h"

enum {
    GUARD = 0,
    FREE = 3,
    BELOW_FREE = FAN * FREE + 1,
    FREE_INNER = OLD_INNER + 1,
};

#define JOB(...) assert_true(make_call(GUARD, (struct call){.op = __VA_ARGS__}))
#define GIT(...) JOB(__VA_ARGS__, .by_git = true)

static int with_one_copy(void **state)
{
    (void)state;
    work_tree_reset(GUARD, 1);
    return 0;
}

static int with_spare_copies(void **state)
{
    (void)state;
    work_tree_reset(GUARD, 4);
    return 0;
}

static void a_new_name_is_the_jobs_and_its_neighbours_are_not(void **state)
{
    (void)state;
    JOB(LG_OP_WRITE, .name = FREE_INNER);
    assert_true(is_the_jobs(GUARD, FREE_INNER));
    assert_false(is_the_jobs(GUARD, OLD_INNER));
    assert_false(is_the_jobs(GUARD, OLD_DIRECTORY));
}

static void a_new_directory_speaks_for_all_below_it(void **state)
{
    (void)state;
    JOB(LG_OP_MKDIR, .name = FREE);
    JOB(LG_OP_WRITE, .name = BELOW_FREE);
    assert_true(is_the_jobs(GUARD, BELOW_FREE));
    assert_int_equal(place_of(GUARD, BELOW_FREE).own_origin, ORIGIN_UNKNOWN);
}

static void editing_or_replacing_does_not_take_a_file(void **state)
{
    (void)state;
    JOB(LG_OP_TIMES, .name = OLD);
    JOB(LG_OP_WRITE, .name = OLD);
    JOB(LG_OP_TRUNCATE, .name = OLD);
    JOB(LG_OP_WRITE, .name = FREE);
    JOB(LG_OP_MOVE_FROM, .name = FREE, .to = OLD);
    assert_false(is_the_jobs(GUARD, OLD));
}

static void a_moved_or_linked_file_keeps_its_author(void **state)
{
    (void)state;
    JOB(LG_OP_MKDIR, .name = FREE);
    JOB(LG_OP_MOVE_FROM, .name = OLD, .to = BELOW_FREE);
    JOB(LG_OP_LINK_FROM, .name = OLD_INNER, .to = BELOW_FREE + 1);
    JOB(LG_OP_WRITE, .name = BELOW_FREE + 2);
    JOB(LG_OP_MOVE_FROM, .name = BELOW_FREE + 2, .to = FREE_INNER);
    assert_false(is_the_jobs(GUARD, BELOW_FREE));
    assert_false(is_the_jobs(GUARD, BELOW_FREE + 1));
    assert_true(is_the_jobs(GUARD, FREE_INNER));
}

static void a_cleared_name_is_not_taken_by_filling_it(void **state)
{
    (void)state;
    JOB(LG_OP_UNLINK, .name = OLD);
    JOB(LG_OP_WRITE, .name = OLD);
    JOB(LG_OP_MOVE_FROM, .name = OLD_INNER, .to = FREE_INNER);
    JOB(LG_OP_WRITE, .name = OLD_INNER);
    assert_false(is_the_jobs(GUARD, OLD));
    assert_false(is_the_jobs(GUARD, OLD_INNER));
}

static void but_git_and_mkdir_take_it(void **state)
{
    (void)state;
    JOB(LG_OP_UNLINK, .name = OLD);
    GIT(LG_OP_WRITE, .name = OLD);
    JOB(LG_OP_UNLINK, .name = OLD_INNER);
    JOB(LG_OP_MKDIR, .name = OLD_INNER);
    assert_true(is_the_jobs(GUARD, OLD));
    assert_true(is_the_jobs(GUARD, OLD_INNER));
}

static void a_deleted_name_of_the_jobs_is_free_for_anyone(void **state)
{
    (void)state;
    JOB(LG_OP_WRITE, .name = FREE);
    JOB(LG_OP_UNLINK, .name = FREE);
    assert_false(is_the_jobs(GUARD, FREE));
    JOB(LG_OP_WRITE, .name = FREE);
    assert_true(is_the_jobs(GUARD, FREE));
}

static void gits_deletion_is_noted_on_the_directory(void **state)
{
    __u64 note = inside(place_of(GUARD, OLD_DIRECTORY).hash);

    (void)state;
    JOB(LG_OP_WRITE, .name = FREE_INNER);
    assert_false(was_vacated(GUARD, note));
    GIT(LG_OP_UNLINK, .name = FREE_INNER);
    assert_true(was_vacated(GUARD, note));
}

static void the_nearest_anchor_of_each_family_decides(void **state)
{
    struct place place = {
        .heritage = {.flags = LG_ANCHOR_PATH | LG_ANCHOR_WORK_TREE | LG_ANCHOR_DEPUTY,
                     .origin = ORIGIN_JOB},
        .own_flags = LG_ANCHOR_OWN | LG_ANCHOR_GIT_DATA | LG_ANCHOR_ABOVE_PATH,
    };

    (void)state;
    place_settle(&place);
    assert_int_equal(place.flags, LG_ANCHOR_OWN | LG_ANCHOR_GIT_DATA | LG_ANCHOR_DEPUTY);
    assert_int_equal(place.origin, ORIGIN_UNKNOWN);
}

#define BOTH_WAYS(test)                                                                            \
    cmocka_unit_test_setup(test, with_one_copy), cmocka_unit_test_setup(test, with_spare_copies)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_WAYS(a_new_name_is_the_jobs_and_its_neighbours_are_not),
        BOTH_WAYS(a_new_directory_speaks_for_all_below_it),
        BOTH_WAYS(editing_or_replacing_does_not_take_a_file),
        BOTH_WAYS(a_moved_or_linked_file_keeps_its_author),
        BOTH_WAYS(a_cleared_name_is_not_taken_by_filling_it),
        BOTH_WAYS(but_git_and_mkdir_take_it),
        BOTH_WAYS(a_deleted_name_of_the_jobs_is_free_for_anyone),
        BOTH_WAYS(gits_deletion_is_noted_on_the_directory),
        cmocka_unit_test(the_nearest_anchor_of_each_family_decides),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
