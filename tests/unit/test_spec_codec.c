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

#define RULE_V1(id, on) "{\"id\":\"" id "\",\"because\":\"\",\"waivable\":true,\"on\":" on "},"
#define RULES_V1                                                                                   \
    RULE_V1("a", "true") RULE_V1("b", "false") RULE_V1("c", "true") RULE_V1("d", "true")

/* As the first release pins it for `attach`, with a policy's rule after the eleven of its own. */
static const char record_v1[] =
    "{\"supervised\":false,\"audit\":false,\"engages_env\":false,\"pids_max\":0,\"rules\":"
    "[" RULES_V1 RULES_V1 RULES_V1
    "{\"id\":\"x\",\"because\":\"\",\"waivable\":true,\"switched_off\":true}],"
    "\"units\":[],\"paths\":[\"/a\"],\"git_writable\":[],\"deputy_programs\":[],"
    "\"deputy_sockets\":[],\"checkouts\":[],\"name\":\"ci\",\"cgroup\":\"/ci\",\"slot\":1,\"id\":1,"
    "\"since\":\"now\",\"log_file\":-5,\"log_offset\":0,\"anchors\":{\"ffffffffffffffff\":\"/a\"}}";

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
    strlist_add(&spec->paths, "/not UTF-8 \xff\n\"");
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
    assert_true(strlist_has(&copy.paths, "/not UTF-8 \xff\n\""));
    assert_int_equal(copy.pids[0], 1);
    assert_memory_equal(copy.tables.commands.words, spec.tables.commands.words,
                        spec.tables.commands.count * sizeof(uint32_t));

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
        if (value && !word_in(key, "policy profile inherited directory version shown_words "
                                   "shown_operands secret_signs"))
            assert_int_equal(decode(json_line(broken), SPEC_PINNED, &spec, &error), -EPROTO);
    }
    json_set_number(whole, "slot", LG_GUARDS_MAX);
    assert_int_equal(decode(json_line(whole), SPEC_PINNED, &spec, &error), -EPROTO);
}

static void test_version_1_is_migrated(void **state)
{
    AUTO_SPEC struct spec spec = {0};
    AUTO_JSON json_object *of_run = json_tokener_parse(record_v1);
    struct error error;

    (void)state;
    assert_int_equal(decode(record_v1, SPEC_PINNED, &spec, &error), 0);
    assert_int_equal(spec.uid, SPEC_NOBODY);
    assert_int_equal(spec.anchors[0].hash, -1);
    assert_string_equal(spec.anchors[0].path, "/a");
    assert_int_equal(spec.rules[1].state, RULE_UNUSED);
    assert_int_equal(spec.rules[12].state, RULE_OFF);
    assert_true(spec_rule_on(&spec, 10));
    assert_false(spec_rule_on(&spec, 11));

    json_set_bool(of_run, "supervised", true);
    assert_int_equal(decode(json_line(of_run), SPEC_PINNED, &spec, &error), -EPROTO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_spec_comes_back_whole),
        cmocka_unit_test(test_no_field_may_be_missing_or_mistyped_and_no_value_is_pinned),
        cmocka_unit_test(test_version_1_is_migrated),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
