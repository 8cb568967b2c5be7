#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "base/text.h"
#include "events/redact.h"
#include "policy/load.h"
#include "subjects/commands/words.h"

struct fixture {
    struct spec spec;
    struct harmless harmless;
    char directory[32];
};

static int set_up(void **state)
{
    CLEANUP(policy_free) struct policy policy = {0};
    struct fixture *fixture = *state = xcalloc(1, sizeof(*fixture));
    struct error error;

    *fixture = (struct fixture){.directory = "/tmp/test_redact.XXXXXX"};
    assert_non_null(mkdtemp(fixture->directory));
    assert_int_equal(chdir(fixture->directory), 0);
    assert_int_equal(symlink("nowhere", "ledger.py"), 0);
    assert_int_equal(policy_load(&(struct policy_source){.profile = "none"}, &policy, &error), 0);
    for_each_setting(setting) strlist_add_all(values_of(&fixture->spec.values, setting),
                                              values_of(&policy.values, setting));
    fixture->harmless = harmless_for(&fixture->spec, NULL, getpid());
    strlist_add(&fixture->harmless.texts, "a.py::test_restart (call)");
    return 0;
}

static int tear_down(void **state)
{
    AUTO_FREE struct fixture *fixture = *state;

    harmless_free(&fixture->harmless);
    spec_free(&fixture->spec);
    return unlink("ledger.py") || rmdir(fixture->directory);
}

/* The arguments as a shell would split them, and the result with spaces between them. */
static char *redacted(const struct harmless *harmless, const char *command)
{
    AUTO_STRLIST struct strlist argv = {0};
    AUTO_STRLIST struct strlist shown = {0};
    AUTO_TEXT struct text line = {0};

    assert_int_equal(words_of_command(command, &argv, &(struct error){0}), 0);
    redact_arguments(harmless, &argv, &shown);
    assert_int_equal(shown.count, argv.count);
    strlist_for_each(word, &shown)
        text_addf(&line, "%s%s", line.length ? " " : "", word);
    return text_take(&line);
}

static void expect(const struct harmless *harmless, const char *command, const char *expected)
{
    AUTO_FREE char *actual = redacted(harmless, command);

    assert_string_equal(actual, expected);
}

static void test_ordinary_commands_stay_whole(void **state)
{
    static const char *const commands[] = {
        "python3 -m pytest tests/cli",
        "python3 -m pytest -q ledger.py::TestA::test_b -k test_restart",
        "systemctl stop nginx",
        "/usr/bin/systemctl --user restart a.service b.socket",
        "git reset --hard origin/main",
        "git -C ledger.py clean -fdx",
        "git rev-parse HEAD~1",
        "go test -race ./...",
        "npm test -- --runInBand",
        "python3 -m http.server 8000",
        "./own-tool --out=ledger.py -j 4",
    };
    struct fixture *fixture = *state;

    for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
        expect(&fixture->harmless, commands[i], commands[i]);
}

static void test_the_rest_is_masked(void **state)
{
    static const char *const cases[][2] = {
        {"a --token swordfish --password=swordfish -pswordfish", "a --token … --password=… -p…"},
        {"a postgres://user:swordfish@host", "a postgres://…"},
        {"a -Ddb.password=swordfish", "a -Ddb.password=…"},
        {"a KEY=test A+=x --env=A=test INPUT_API-KEY=x", "a KEY=… A+=… --env=A=… INPUT_API-KEY=…"},
        {"a --password test --api-key=main", "a --password … --api-key=…"},
        {"redis-cli -a test flushall", "redis-cli -a … flushall"},
        {"redis-cli auth 1234", "redis-cli … …"},
        {"a -x 1234 123456", "a -x … …"},
        {"a JBSWY3DP==== JBSWY3D= c2VjcmV0=", "a … … …"},
        {"a /tmp/swordfish ledger.py::test_b[swordfish]", "a /tmp/… ledger.py::test_b[…"},
        {"systemctl stop nginx swordfish", "systemctl stop nginx …"},
        {"sh -ec 'export A=x B=\"y test\";systemctl stop nginx'",
         "sh -ec export A=… B=…;systemctl stop nginx"},
        {"sh -c 'A=$(echo $(x) test) exit 1'", "sh -c A=… exit 1"},
        {"'node --token swordfish'", "node --token …"},
    };
    struct fixture *fixture = *state;

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        expect(&fixture->harmless, cases[i][0], cases[i][1]);
}

static char *filled(const char *form, const char *value)
{
    const char *gap = strstr(form, "%s");

    return xasprintf("%.*s%s%s", (int)(gap - form), form, value, gap + 2);
}

static void test_no_context_lets_a_secret_through(void **state)
{
    static const char *const commands[] = {"a %s",           "sh -c 'a %s'",  "sh -c 'a;\n%s'",
                                           "'a %s'",         "python3 -c %s", "git push %s",
                                           "systemctl -H %s"};
    static const char *const forms[] = {
        "%s",         "-p%s",    "-p%s=",    "--x=%s",   "KEY=%s",          "-eA=%s",
        "%s=",        "%s/test", "/%s",      "%s::test", "http://u:%s@h/x", "?token=%s",
        "/tmp/../%s", "u:%s",    "-Da.b=%s", "test-%s",  "{password:%s}",   "\"Bearer %s\"",
    };
    static const char *const secrets[] = {"swordfish", "hunter2", "ghp_aB3dE9xQ", "83749201"};
    struct fixture *fixture = *state;

    array_for_each(context, commands, ARRAY_SIZE(commands))
        array_for_each(form, forms, ARRAY_SIZE(forms))
            array_for_each(secret, secrets, ARRAY_SIZE(secrets)) {
                AUTO_FREE char *word = filled(*form, *secret);
                AUTO_FREE char *command = filled(*context, word);
                AUTO_FREE char *shown = redacted(&fixture->harmless, command);

                if (strstr(shown, *secret + 2))
                    fail_msg("%s became %s", command, shown);
            }
}

static void test_a_rule_shows_its_own_words(void **state)
{
    struct harmless harmless = ((struct fixture *)*state)->harmless;

    expect(&harmless, "a gateway my-Hermes-secret", "a … …");
    harmless.rule = &(struct spec_rule){.words = {(char *[]){"*", "gateway", "*hermes*", NULL}, 3}};
    expect(&harmless, "a gateway my-Hermes-secret other", "a gateway …Hermes… …");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ordinary_commands_stay_whole),
        cmocka_unit_test(test_the_rest_is_masked),
        cmocka_unit_test(test_no_context_lets_a_secret_through),
        cmocka_unit_test(test_a_rule_shows_its_own_words),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
