#include "policy/setting.h"

#include "base/json.h"
#include "subjects/subject.h"
#include <string.h>

/* In policy/core_settings.c, which needs all of a policy. */
extern const struct setting *const core_settings[];

static const struct setting *table[SETTINGS_MAX + 1];

static size_t append(size_t count, const struct setting *const *more)
{
    for (; more && *more; more++) {
        if (count == SETTINGS_MAX)
            abort();
        table[count++] = *more;
    }
    return count;
}

__attribute__((constructor)) static void gather(void)
{
    size_t count = 0;

    for_each_subject(subject) count = append(count, subject->settings);
    append(count, core_settings);
}

const struct setting *setting_at(size_t index)
{
    return table[index];
}

const struct setting *setting_find(const char *name)
{
    for_each_setting(setting) if (same_string(setting->name, name)) return setting;
    return NULL;
}

struct strlist *values_of(const struct values *values, const struct setting *setting)
{
    for_each_setting(each) if (each == setting) return (struct strlist *)&values->lists[each_index];
    /* The row is missing from its subject's list. */
    abort();
}

const char *values_text(const struct values *values, const struct setting *setting)
{
    const struct strlist *list = values_of(values, setting);

    return list->count ? list->items[0] : setting->fallback;
}

void values_set(struct values *values, const struct setting *setting, char *text)
{
    struct strlist *list = values_of(values, setting);

    strlist_free(list);
    if (text)
        strlist_push(list, text);
}

static json_object *entry_json(const struct setting *setting, const char *entry)
{
    AUTO_FREE char *name = xstrndup(entry, strcspn(entry, "="));

    if (setting->form == SETTING_BOOL)
        return json_object_new_boolean(same_string(entry, "true"));
    if (setting->is_numeric)
        return json_object_new_int64(strtoll(entry, NULL, 10));
    return json_text(setting->is_secret ? name : entry);
}

json_object *values_json(const struct values *values, const struct setting *setting)
{
    const char *text = values_text(values, setting);

    if (setting_is_single(setting))
        return text ? entry_json(setting, text) : NULL;

    json_object *list = json_object_new_array();

    strlist_for_each(entry, values_of(values, setting))
        json_push(list, entry_json(setting, entry));
    return list;
}

void values_free(struct values *values)
{
    for (size_t i = 0; i < SETTINGS_MAX; i++)
        strlist_free(&values->lists[i]);
}
