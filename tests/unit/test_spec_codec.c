#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "base/alloc.h"
#include "base/json.h"
#include "policy/load.h"
#include "spec/codec.h"
#include "spec/survey.h"
#include "subjects/files/files.h"

static void make_spec(struct spec *spec)
{
    static const char text[] = "protect: {paths: [/a], pids: [1]}\nenv: {bind: [A=swordfish]}\n";
    struct policy_source source = {"p.yaml", text, strlen(text), .owner.home = "/h"};
    CLEANUP(policy_free) struct policy policy = {0};
    struct error error;

    assert_int_equal(policy_load(&source, &policy, &error), 0);
    assert_int_equal(spec_from_policy(&policy, false, spec, &error), 0);
    spec->name = xstrdup("ci");
    spec->cgroup = xstrdup("/ci");
    spec->since = xstrdup("now");
    strlist_add(VALUES(spec, paths), "/not UTF-8 \xff\n\"");
    *ARRAY_PUSH(spec->anchors, spec->anchor_count) = (struct anchor){-1, 2, 3, xstrdup("/a")};
}

static int decode(const char *json, enum spec_form form, struct spec *spec, struct error *error)
{
    AUTO_TEXT struct text bytes = {0};

    text_add(&bytes, json);
    return spec_decode(&bytes, form, spec, error);
}

static void test_a_spec_comes_back_whole(void **state)
{
    AUTO_SPEC struct spec spec = {0};
    AUTO_SPEC struct spec copy = {0};
    AUTO_TEXT struct text first = {0};
    AUTO_TEXT struct text second = {0};

    (void)state;
    make_spec(&spec);
    spec_encode(&spec, SPEC_WHOLE, &first);
    assert_int_equal(spec_decode(&first, SPEC_WHOLE, &copy, &(struct error){0}), 0);
    spec_encode(&copy, SPEC_WHOLE, &second);
    assert_int_equal(first.length, second.length);
    assert_memory_equal(first.data, second.data, first.length);
    assert_true(strlist_has(VALUES(&copy, paths), "/not UTF-8 \xff\n\""));
    assert_int_equal(copy.pids[0], 1);
    assert_memory_equal(spec_table(&copy, LG_TABLE_COMMANDS).words,
                        spec_table(&spec, LG_TABLE_COMMANDS).words,
                        spec_table(&spec, LG_TABLE_COMMANDS).count * sizeof(uint32_t));

    first.length--;
    assert_int_equal(spec_decode(&first, SPEC_WHOLE, &copy, &(struct error){0}), -EPROTO);
}

static void test_no_field_may_be_missing_or_mistyped_and_no_value_is_pinned(void **state)
{
    AUTO_SPEC struct spec spec = {0};
    AUTO_TEXT struct text bytes = {0};
    struct error error;

    (void)state;
    make_spec(&spec);
    spec_encode(&spec, SPEC_PINNED, &bytes);
    assert_null(strstr(bytes.data, "swordfish"));

    AUTO_JSON json_object *whole = json_tokener_parse(bytes.data);

    json_object_object_foreach(whole, key, value) {
        AUTO_JSON json_object *broken = json_tokener_parse(bytes.data);

        json_set(broken, key, json_object_new_object());
        assert_int_equal(decode(json_line(broken), SPEC_PINNED, &spec, &error), -EPROTO);
        assert_non_null(strstr(error.text, key));
        json_object_object_del(broken, key);
        if (value && !word_in(key, "policy profile directory version"))
            assert_int_equal(decode(json_line(broken), SPEC_PINNED, &spec, &error), -EPROTO);
    }
    json_set_number(whole, "slot", LG_GUARDS_MAX);
    assert_int_equal(decode(json_line(whole), SPEC_PINNED, &spec, &error), -EPROTO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_spec_comes_back_whole),
        cmocka_unit_test(test_no_field_may_be_missing_or_mistyped_and_no_value_is_pinned),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
