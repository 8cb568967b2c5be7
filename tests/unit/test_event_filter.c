#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>
#include <time.h>

#include "events/filter.h"

#define MARCH_FIRST 1772323200000 /* 2026-03-01T00:00:00Z */
#define MINUTE 60000LL
#define HOUR (60 * MINUTE)
#define NOW (MARCH_FIRST + 12 * HOUR)

static int use_central_european_time(void **state)
{
    (void)state;
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
    tzset();
    return 0;
}

static void test_times(void **state)
{
    static const struct {
        const char *text;
        int64_t time;
    } cases[] = {
        {"now", NOW},
        {"90s", NOW - 90000},
        {"15m", NOW - 15 * MINUTE},
        {"-15min", NOW - 15 * MINUTE},
        {"1h30m", NOW - 90 * MINUTE},
        {"1w1d", NOW - HOUR * 24 * 8},
        {"999999999w", NOW - HOUR * 24 * 7 * 999999999},
        {"@1772323200", MARCH_FIRST},
        {"2026-03-01T00:00:00Z", MARCH_FIRST},
        {"2026-03-01t00:00:00.25z", MARCH_FIRST + 250},
        {"2026-03-01T00:00:00.123456789Z", MARCH_FIRST + 123},
        {"2026-03-01 00:00 UTC", MARCH_FIRST},
        {"2026-03-01T05:30+05:30", MARCH_FIRST},
        {"2026-02-28 16:00:00 -0800", MARCH_FIRST},
        {"2026-03-01", MARCH_FIRST - HOUR},
        {"2026-03-01 14:30", MARCH_FIRST + 13 * HOUR + 30 * MINUTE},
        {"2026-04-01", MARCH_FIRST + HOUR * 24 * 31 - 2 * HOUR},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct error error;
        int64_t time = 0;

        if (filter_parse_time(cases[i].text, NOW, &time, &error) < 0 || time != cases[i].time)
            fail_msg("%s gave %lld", cases[i].text, (long long)time);
    }
}

static void test_what_is_no_time(void **state)
{
    static const char *const cases[] = {
        "",
        "-",
        "15",
        "m",
        "15ms",
        "1h30",
        "1.5h",
        "@",
        "@-1",
        "9999999999s",
        "26-03-01",
        "2026-02-29",
        "2026-13-01",
        "2026-03-01T",
        "2026-03-01 25:00",
        "2026-03-01x",
        "2026-03-01T10:00:",
        "2026-03-01T10:00Zx",
        "@99999999999999999999",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct error error;
        int64_t time;

        if (filter_parse_time(cases[i], NOW, &time, &error) != -EINVAL)
            fail_msg("\"%s\" was taken for a time", cases[i]);
        assert_non_null(strstr(error.text, cases[i]));
    }
}

static void test_both_ends_are_included(void **state)
{
    AUTO_JSON json_object *event = json_tokener_parse("{\"time\":\"2026-03-01T12:00:00.000Z\"}");

    (void)state;
    assert_true(filter_passes(&(struct event_filter){.since = NOW, .until = NOW}, event));
    assert_false(filter_passes(&(struct event_filter){.since = NOW + 1, .until = NOW + 1}, event));
    assert_false(filter_passes(&(struct event_filter){.until = NOW - 1}, event));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_times),
        cmocka_unit_test(test_what_is_no_time),
        cmocka_unit_test(test_both_ends_are_included),
    };

    return cmocka_run_group_tests(tests, use_central_european_time, NULL);
}
