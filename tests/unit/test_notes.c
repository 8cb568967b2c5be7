/* A set of origins keeps what it is told, and when full gives up only its oldest note. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "subjects/files/change.h"
#include "subjects/files/notes.h"

#define KEYS 20
#define STEPS 20000

static void a_key_of_zeros_is_no_empty_way(void **state)
{
    __u64 set[NOTES_IN_SET] = {0};

    (void)state;
    assert_int_equal(notes_find(set, 0), ORIGIN_UNKNOWN);
    notes_store(set, 0, ORIGIN_JOB, 0);
    notes_store(set, 1, ORIGIN_OTHER, 0);
    assert_int_equal(notes_find(set, 0), ORIGIN_JOB);
    assert_int_equal(notes_find(set, 1), ORIGIN_OTHER);
}

struct model {
    __u32 origins[KEYS];
    __u32 ticks[KEYS];
};

static void model_store(struct model *model, int key, __u32 origin, __u32 tick)
{
    int count = 0, oldest = key;

    model->origins[key] = origin;
    model->ticks[key] = tick;
    for (int other = 0; other < KEYS; other++)
        if (model->origins[other]) {
            count++;
            oldest = model->ticks[other] < model->ticks[oldest] ? other : oldest;
        }
    if (count > NOTES_IN_SET)
        model->origins[oldest] = ORIGIN_UNKNOWN;
}

/* There are more steps than ticks, so the clock wraps. */
static void it_agrees_with_a_model(void **state)
{
    __u64 set[NOTES_IN_SET] = {0};
    struct model model = {0};
    unsigned seed = 17;

    (void)state;
    for (__u32 tick = 0; tick < STEPS; tick++) {
        int key = rand_r(&seed) % KEYS;
        __u32 origin = rand_r(&seed) % (ORIGIN_OTHER + 1);

        notes_store(set, key + 1, origin, tick);
        model_store(&model, key, origin, tick);
        for (int each = 0; each < KEYS; each++)
            assert_int_equal(notes_find(set, each + 1), model.origins[each]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_of_zeros_is_no_empty_way),
        cmocka_unit_test(it_agrees_with_a_model),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
