#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "events/report.h"

#define GITHUB_SUMMARY_MAX (1 << 20)

struct trial {
    char folder[64];
    struct report report;
    struct summary summary;
    struct text content;
};

static int set_up(void **state)
{
    struct trial *trial = *state = xcalloc(1, sizeof(*trial));

    *trial = (struct trial){.folder = "/tmp/liveguard-report-XXXXXX"};
    trial->summary.guard = xstrdup("ci");
    return mkdtemp(trial->folder) ? 0 : -1;
}

static int tear_down(void **state)
{
    AUTO_FREE struct trial *trial = *state;

    unlink(trial->report.path);
    report_free(&trial->report);
    summary_free(&trial->summary);
    text_free(&trial->content);
    return rmdir(trial->folder);
}

static struct trial *start(void **state, const char *name)
{
    struct trial *trial = *state;
    AUTO_FREE char *path = path_join(trial->folder, name);

    assert_int_equal(report_open(&trial->report, path, &(struct error){0}), 0);
    report_start(&trial->report);
    return trial;
}

static void add(struct trial *trial, const char *action, const char *rule, const char *path)
{
    AUTO_JSON json_object *event =
        json_tokener_parse("{\"kind\":\"file\",\"target\":{\"operation\":\"write\"}}");

    json_set_text(event, "action", action);
    json_set_text(event, "rule", rule);
    json_set_text(json_get(event, "target"), "path", path);
    summary_add_event(&trial->summary, event);
    report_add(&trial->report, event);
}

static const char *finish(struct trial *trial)
{
    assert_int_equal(report_finish(&trial->report, &trial->summary, &(struct error){0}), 0);
    assert_int_equal(file_read(trial->report.path, 16 << 20, &trial->content), 0);
    return text_string(&trial->content);
}

static void assert_holds(const char *content, const char *part)
{
    if (!strstr(content, part))
        fail_msg("no %s in %.2000s", part, content);
}

static void test_junit_fails_denials_alone(void **state)
{
    struct trial *trial = start(state, "r.Xml");

    add(trial, "denied", "path", "/<a b=\"&\">\x01\n\xef\xbf\xbe");
    add(trial, "waived", "path", "/w");

    const char *xml = finish(trial);

    assert_holds(xml, "<testsuite name=\"liveguard.ci\" tests=\"2\" failures=\"1\"");
    assert_holds(xml, "<failure type=\"path\" message=\"path: denied write to "
                      "/&lt;a b=&quot;&amp;&quot;&gt;\\x01\\x0a\\xef\\xbf\\xbe\">");
    assert_holds(xml, "<system-out> waived write to /w\n");
}

static void test_junit_fails_for_denials_that_were_never_logged(void **state)
{
    struct trial *trial = start(state, "r.xml");

    trial->summary.counts.denied = trial->summary.counts.lost = 7;

    const char *xml = finish(trial);

    assert_holds(xml, "tests=\"1\" failures=\"1\"");
    assert_holds(xml, "message=\"7 more denials are not listed\"");
}

static void test_a_flood_hides_no_other_rule(void **state)
{
    struct trial *trial = start(state, "r.xml");

    for (int i = 0; i < DIGEST_EVENTS + 50; i++)
        add(trial, "denied", "path", "/flood");
    add(trial, "denied", "checkout", "/last");

    const char *xml = finish(trial);

    assert_holds(xml, "tests=\"1002\" failures=\"1002\"");
    assert_holds(xml, "checkout: denied write to /last");
    assert_holds(xml, "50 more denials are not listed");
}

static void test_markdown_keeps_foreign_text_in_code(void **state)
{
    struct trial *trial = start(state, "r.MD");

    add(trial, "denied", "a|`b", "/x\n```\n# y");

    const char *markdown = finish(trial);

    assert_holds(markdown, "## liveguard `ci`\n\n**1 denied**.\n");
    assert_holds(markdown, "\n| `a\\x7c\\x60b` | 1 |\n");
    assert_holds(markdown, "\n```text\ndenied write to /x\\x0a```\\x0a# y\n");
}

static void test_markdown_fits_a_job_summary(void **state)
{
    struct trial *trial = start(state, "r.md");
    AUTO_FREE char *path = xasprintf("/%04000d", 0);

    for (int i = 0; i < 400; i++) {
        AUTO_FREE char *rule = xasprintf("rule-%d", i);

        add(trial, "denied", rule, path);
    }
    assert_holds(finish(trial), "more events are not listed");
    assert_holds(trial->content.data, "| `rule-399` | 1 |");
    assert_in_range(trial->content.length, DIGEST_BYTES, GITHUB_SUMMARY_MAX);
}

static void test_json_lines_are_inert_and_keep_their_values(void **state)
{
    static const char path[] = "/##[error]\xc2\x9b\xe2\x80\xae\x7f é [";
    struct trial *trial = start(state, "r.xml.txt");

    add(trial, "denied", "path", path);

    AUTO_JSON json_object *event = json_tokener_parse(finish(trial));

    assert_holds(trial->content.data, "\"/##\\u005berror]\\u009b\\u202e\\u007f é [\"");
    assert_string_equal(json_get_text(json_get(event, "target"), "path"), path);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_junit_fails_denials_alone),
        TEST(test_junit_fails_for_denials_that_were_never_logged),
        TEST(test_a_flood_hides_no_other_rule),
        TEST(test_markdown_keeps_foreign_text_in_code),
        TEST(test_markdown_fits_a_job_summary),
        TEST(test_json_lines_are_inert_and_keep_their_values),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
