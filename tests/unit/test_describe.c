#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "events/describe.h"
#include "events/summary.h"

/* json-c takes single quotes too. */
static json_object *parse(const char *json)
{
    json_object *event = json_tokener_parse(json);

    assert_non_null(event);
    return event;
}

static void expect_words(void (*describe)(struct text *, json_object *), const char *json,
                         const char *expected)
{
    AUTO_JSON json_object *event = parse(json);
    AUTO_TEXT struct text text = {0};

    describe(&text, event);
    assert_string_equal(text_string(&text), expected);
}

static void test_headline_of_each_kind(void **state)
{
    static const char *const cases[][3] = {
        {"signal", "'pid':812,'comm':'api','cgroup':'/a/api.service','signal':'TERM'",
         "signal TERM to 812 (api, api.service)"},
        {"signal", "'pid':1,'comm':'init','cgroup':'/','signal':'HUP'", "signal HUP to 1 (init)"},
        {"signal", "'pid':-1,'signal':'KILL'", "signal KILL to every process, by kill(-1)"},
        {"exec", "'argv':['pkill','a b',''],'truncated':true", "exec of pkill 'a b' '' …"},
        {"file", "'path':'/a','operation':'write'", "write to /a"},
        {"file", "'path':'/a','operation':'times'", "change to the times of /a"},
        {"socket", "'path':'/s','pid':5,'comm':'tmux'", "connection to /s (5 tmux)"},
        {"socket", "'path':'/s','member':'StopUnit','argument':'a'",
         "D-Bus call StopUnit(a) on /s"},
        {"env", "'name':'KEY'", "exec with the variable KEY"},
        {"pids", "'limit':10", "fork beyond the pids limit of 10"},
        {"orphan", "'pid':5,'comm':'a','argv':[],'age_seconds':9", "orphan 5 (age 9 s): a"},
        {"newer", "", "newer"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_TEXT struct text json = {0};
        AUTO_TEXT struct text expected = {0};

        text_addf(&json, "{'action':'denied','kind':'%s','target':{%s}}", cases[i][0], cases[i][1]);
        text_addf(&expected, "denied %s", cases[i][2]);
        expect_words(describe_headline, json.data, expected.data);
    }
}

static void test_details(void **state)
{
    (void)state;
    expect_words(describe_details,
                 "{'rule':'r','because':'No.','scope':'t','actor':{'pid':3,'argv':['a','b'],"
                 "'ancestors':[{'pid':2,'comm':'make'},{'pid':1,'comm':'init'}]}}",
                 "  by 3 a b   <- 2 make <- 1 init\n  in t\n  rule r: No.\n");
    expect_words(describe_details, "{}", "");
}

static void test_foreign_text_stays_on_its_line(void **state)
{
    (void)state;
    expect_words(describe_details,
                 "{'scope':'\\n::error::','actor':{'pid':3,'argv':['\\u001b[2J','##[a]'],"
                 "'ancestors':[{'pid':2,'comm':'\\r'}]}}",
                 "  by 3 \\x1b[2J ##\\x5ba]   <- 2 \\x0d\n  in \\x0a::error::\n");
}

static void test_summary_takes_the_counters_over_the_log(void **state)
{
    static const char *const events[] = {
        "{'action':'denied','kind':'signal','rule':'a'}",
        "{'action':'denied','kind':'pids','rule':'b','target':{'limit':10}}",
        "{'action':'waived','kind':'exec','rule':'c'}",
        "{'action':'killed','kind':'orphan'}",
    };
    AUTO_SUMMARY struct summary summary = {0};
    AUTO_TEXT struct text text = {0};

    (void)state;
    assert_true(summary_is_clean(&summary));
    for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
        AUTO_JSON json_object *event = parse(events[i]);

        summary_add_event(&summary, event);
    }
    assert_int_equal(summary.counts.denied, 2);
    summary.counts = (struct counters){.denied = 7, .waived = 1, .lost = 5};
    summary_describe(&text, &summary);
    assert_string_equal(text.data, "7 denied (a 1, b 1), 1 waived, 5 lost from the log, 1 orphan; "
                                   "the pids limit of 10 was hit (--pids-max)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_headline_of_each_kind),
        cmocka_unit_test(test_details),
        cmocka_unit_test(test_foreign_text_stays_on_its_line),
        cmocka_unit_test(test_summary_takes_the_counters_over_the_log),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
