#include "events/filter.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

#define AGE_DIGITS_MAX 9
#define AGE_PARTS_MAX 8
#define EPOCH_SECONDS_MAX 253402300799 /* the end of the year 9999 */

/* Reads one part of an age, such as "15m", and returns what follows it, or NULL. */
static const char *parse_age_part(const char *text, int64_t *seconds)
{
    static const struct {
        const char *name;
        int64_t seconds;
    } units[] = {{"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 604800}};
    size_t digits = strspn(text, DIGITS);

    for (size_t i = 0; digits > 0 && digits <= AGE_DIGITS_MAX && i < ARRAY_SIZE(units); i++)
        if (starts_with(text + digits, units[i].name)) {
            *seconds += strtoll(text, NULL, 10) * units[i].seconds;
            return text + digits + strlen(units[i].name);
        }
    return NULL;
}

static bool parse_age(const char *text, int64_t now, int64_t *time)
{
    int64_t seconds = 0;

    text = parse_age_part(text + (*text == '-'), &seconds);
    for (int parts = 1; text && *text && parts < AGE_PARTS_MAX; parts++)
        text = parse_age_part(text, &seconds);
    *time = now - seconds * 1000;
    return text && !*text;
}

static bool parse_epoch(const char *text, int64_t *time)
{
    uint64_t seconds = 0;

    if (*text != '@' || parse_number(text + 1, EPOCH_SECONDS_MAX, &seconds) < 0)
        return false;
    *time = (int64_t)seconds * 1000;
    return true;
}

static const char *parse_clock(const char *text, struct tm *parts, int64_t *milliseconds)
{
    text = strptime(text, "%H:%M", parts);
    if (text && *text == ':')
        text = strptime(text, ":%S", parts);
    if (text && *text == '.')
        for (int64_t worth = 100; isdigit((unsigned char)*++text); worth /= 10)
            *milliseconds += (*text - '0') * worth;
    return text;
}

static bool day_exists(struct tm parts)
{
    int day = parts.tm_mday;

    parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
    timegm(&parts);
    return parts.tm_mday == day;
}

static bool parse_date(const char *text, int64_t *time)
{
    struct tm parts = {.tm_isdst = -1};
    int64_t milliseconds = 0;

    /* strptime() would take 26-03-01 for a day in the first century. */
    text = strspn(text, DIGITS) == 4 ? strptime(text, "%Y-%m-%d", &parts) : NULL;
    if (text && *text && strchr("Tt ", *text))
        text = parse_clock(text + 1, &parts, &milliseconds);
    if (!text || !day_exists(parts))
        return false;
    if (!*text) {
        *time = mktime(&parts) * 1000LL + milliseconds;
        return true;
    }
    bool is_utc = strcasecmp(text, "z") == 0 || strcasecmp(text, " utc") == 0;

    text = is_utc ? "" : strptime(text, "%z", &parts);

    long offset = parts.tm_gmtoff;

    *time = (timegm(&parts) - offset) * 1000LL + milliseconds;
    return text && !*text;
}

int filter_parse_time(const char *text, int64_t now, int64_t *time, struct error *error)
{
    if (parse_age(same_string(text, "now") ? "0s" : text, now, time) || parse_epoch(text, time) ||
        parse_date(text, time))
        return 0;
    return error_set(error, EINVAL,
                     "\"%.100s\" is neither an age like 15m or 2d, nor a time like 2026-03-01, "
                     "\"2026-03-01 14:30\" or 2026-03-01T14:30:00Z",
                     text);
}

int64_t event_time(json_object *event)
{
    int64_t time = 0;

    return parse_date(json_get_text(event, "time"), &time) ? time : 0;
}

bool filter_passes(const struct event_filter *filter, json_object *event)
{
    int64_t time = event_time(event);

    return time >= filter->since && time <= filter->until &&
           (!filter->rules.count || strlist_has(&filter->rules, json_get_text(event, "rule")));
}
