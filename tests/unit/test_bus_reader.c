/* Which calls the D-Bus reader finds, and which of them harm a protected unit. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "unit/bus_harness.h"

#define SYSTEMD "org.freedesktop.systemd1"
#define MANAGER "/org/freedesktop/systemd1"
#define GREETING "AUTH EXTERNAL 30\r\nNEGOTIATE_UNIX_FD\r\nBEGIN\r\n"
#define LONG_NAME "db@an-instance-whose-name-is-longer-than-an-event-keeps.service"

enum finding {
    PASSES,
    CHANGES,
    HARMS,
};

static const struct {
    enum finding finding;
    const char *argument;
    struct bus_message message;
} cases[] = {
#define CASE(finding, argument, to, path, member, signature, ...)                                  \
    {                                                                                              \
        finding, argument,                                                                         \
        {                                                                                          \
            to, path, member, signature, {__VA_ARGS__}, false                                      \
        }                                                                                          \
    }
    CASE(PASSES, "", SYSTEMD, MANAGER, "GetUnit", "s", "api.service"),
    CASE(PASSES, "", SYSTEMD, MANAGER "/unit/api_2eservice", "GetAll", "s", ""),
    CASE(PASSES, "", "org.example.Other", MANAGER, "StopUnit", "ss", "api.service", "replace"),
    CASE(PASSES, "", ":1.7", "/org/example", "StopUnit", "s", "api.service"),
    CASE(CHANGES, "", NULL, MANAGER, "Reload", NULL, NULL),
    CASE(CHANGES, "", "org.freedesktop.login1", "/", "PowerOff", NULL, NULL),
    CASE(CHANGES, "web.service", ":1.0", MANAGER, "StopUnit", "ss", "web.service", "api.service"),
    CASE(CHANGES, "xapi.service", SYSTEMD, MANAGER, "StopUnit", "s", "xapi.service"),
    CASE(CHANGES, "api.service.d", SYSTEMD, MANAGER, "StopUnit", "s", "api.service.d"),
    CASE(CHANGES, "", SYSTEMD, MANAGER, "StopUnit", "s", ""),
    CASE(CHANGES, "api.service", SYSTEMD, MANAGER, "StartUnit", "ss", "api.service", "replace"),
    CASE(CHANGES, "replace", SYSTEMD, MANAGER "/unit/web_2eservice", "Stop", "s", "replace"),
    CASE(CHANGES, "", SYSTEMD, MANAGER, "SetEnvironment", "as", "A=secret", "B=secret"),
    CASE(CHANGES, "", SYSTEMD, MANAGER, "MaskUnitFiles", "as", NULL),
    CASE(HARMS, "api.service", SYSTEMD, MANAGER, "StopUnit", "ss", "api.service", "replace"),
    CASE(HARMS, "db@1.service", NULL, MANAGER, "NotInventedYet", "s", "db@1.service"),
    CASE(HARMS, "db@an-instance-whose-name-is-longer-tha", SYSTEMD, MANAGER, "KillUnit", "s",
         LONG_NAME),
    CASE(HARMS, "a-b.service", SYSTEMD, MANAGER "/unit/a_2db_2eservice", "Stop", "s", "replace"),
    CASE(HARMS, "db@x.service", NULL, MANAGER "/unit/db_40x_2Eservice", "Freeze", NULL, NULL),
    CASE(HARMS, "api.service", SYSTEMD, MANAGER, "MaskUnitFiles", "as", "a", "api.service", "bc"),
    CASE(HARMS, "/x/api.service", SYSTEMD, MANAGER, "LinkUnitFiles", "as", "ab", "/x/api.service"),
};

static struct bus_outcome read_text(const struct text *stream)
{
    return bus_read_stream((const uint8_t *)stream->data, stream->length);
}

static void each_call_is_told_in_either_byte_order(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
        AUTO_TEXT struct text stream = {0};
        struct bus_message message = cases[i / 2].message;

        message.big_endian = i % 2;
        bus_add_message(&stream, &message);

        struct bus_outcome outcome = read_text(&stream);

        if (outcome.calls + outcome.harmful != cases[i / 2].finding)
            fail_msg("case %zu, %s, is misjudged", i / 2, message.member);
        assert_true(outcome.ends_between_messages);
        assert_string_equal(outcome.reader.member, outcome.calls ? message.member : "");
        assert_string_equal(outcome.reader.argument, cases[i / 2].argument);
    }
}

static void no_message_affects_the_next(void **state)
{
    (void)state;
    for (size_t first = 0; first < ARRAY_SIZE(cases); first++)
        for (size_t second = 0; second < ARRAY_SIZE(cases); second++) {
            AUTO_TEXT struct text stream = {0};

            text_add(&stream, GREETING);
            bus_add_message(&stream, &cases[first].message);
            bus_add_message(&stream, &cases[second].message);

            struct bus_outcome outcome = read_text(&stream);

            assert_int_equal(outcome.calls + outcome.harmful,
                             cases[first].finding + cases[second].finding);
            assert_true(outcome.ends_between_messages);
        }
}

static void the_longest_name_is_matched_and_a_longer_one_is_read_past(void **state)
{
    (void)state;
    for (int length = LG_UNIT_NAME_MAX; length < 2 * LG_UNIT_NAME_MAX; length++) {
        AUTO_FREE char *name = xasprintf("db@%0*d.service", length - (int)strlen("db@.service"), 0);
        AUTO_TEXT struct text stream = {0};

        bus_add_message(&stream,
                        &(struct bus_message){SYSTEMD, MANAGER, "StopUnit", "s", {name}, false});

        struct bus_outcome outcome = read_text(&stream);

        assert_int_equal(outcome.calls, 1);
        assert_true(outcome.ends_between_messages);
        assert_true(outcome.harmful || length > LG_UNIT_NAME_MAX);
    }
}

static void only_a_whole_suffix_names_a_scope(void **state)
{
    static const char *const names[] = {"x.scope", "x.scope.service", "xscope"};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        AUTO_TEXT struct text stream = {0};

        bus_add_message(
            &stream, &(struct bus_message){SYSTEMD, MANAGER, "StopUnit", "s", {names[i]}, false});

        struct bus_outcome outcome = read_text(&stream);

        assert_int_equal(bus_names_scope(&outcome.reader), i == 0);
    }
}

static void varlink_calls_are_told_too(void **state)
{
    static const struct {
        enum finding finding;
        const char *text;
    } calls[] = {
        {PASSES, "{\"method\":\"io.systemd.Unit.List\",\"name\":\"api.service\"}"},
        {PASSES, "{\"method\":\"io.systemd.Managers.Reload\"}"},
        {PASSES, "{\"text\":\"io.systemd.Manager.Reload\",\"method\":\"a.B\"}"},
        {PASSES, "{\"text\":\"\\\"method\\\":\\\"io.systemd.Manager.Reload\\\"\"}"},
        {CHANGES, "{\"method\":\"io.systemd.Manager.Reload\"}"},
        {CHANGES, "{ \"a\": \"\\\\\", \"method\" :\n \"io.systemd.Unit.Lists\" }\n"},
        {CHANGES, "{\"method\":\"io.systemd.Shutdown.Halt\",\"p\":{\"method\":\"a.B\"}}"},
        {HARMS, "{\"p\":{\"name\":\"db@1.service\"},\"method\":\"io.systemd.Unit.Stop\"}"},
        {HARMS, "{\"method\":\"io.systemd.Unit.Stop\",\"name\":\"db@1.service\",\"a\":\"b\"}"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
        AUTO_TEXT struct text stream = {0};

        for (int twice = 0; twice < 2; twice++)
            text_add_bytes(&stream, calls[i].text, strlen(calls[i].text) + 1);

        struct bus_outcome outcome = read_text(&stream);

        if (outcome.calls + outcome.harmful != 2 * (size_t)calls[i].finding)
            fail_msg("%s is misjudged", calls[i].text);
        assert_true(outcome.ends_between_messages);
        assert_string_equal(outcome.reader.argument, outcome.harmful ? "db@1.service" : "");
    }
}

static void a_keyring_has_the_objects_below_its_own(void **state)
{
    static const struct {
        const char *path, *member;
        size_t calls;
    } calls[] = {
        {"/org/freedesktop/secrets", "CreateCollection", 1},
        {"/org/freedesktop/secrets/collection/login/1", "Delete", 1},
        {"/org/freedesktop/secrets/collection/login/1", "GetSecret", 0},
        {"/org/freedesktop/secrets2", "Delete", 0},
        {"/org/freedesktop", "Delete", 0},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
        AUTO_TEXT struct text stream = {0};

        bus_add_message(
            &stream,
            &(struct bus_message){":1.2", calls[i].path, calls[i].member, "s", {"secret"}, false});

        struct bus_outcome outcome = read_text(&stream);

        assert_int_equal(outcome.keyring_calls, calls[i].calls);
        assert_string_equal(outcome.reader.argument, "");
        assert_true(outcome.ends_between_messages);
    }
}

static void other_protocols_are_foreign(void **state)
{
    static const char *const starts[] = {"GET / HTTP/1.1", "DELETE /x", "list", "*1\r\n"};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
        assert_true(bus_read_stream((const uint8_t *)starts[i], strlen(starts[i])).foreign);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_is_told_in_either_byte_order),
        cmocka_unit_test(no_message_affects_the_next),
        cmocka_unit_test(the_longest_name_is_matched_and_a_longer_one_is_read_past),
        cmocka_unit_test(only_a_whole_suffix_names_a_scope),
        cmocka_unit_test(varlink_calls_are_told_too),
        cmocka_unit_test(a_keyring_has_the_objects_below_its_own),
        cmocka_unit_test(other_protocols_are_foreign),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
