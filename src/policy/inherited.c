#include "policy/inherited.h"

#include "base/alloc.h"

#define NOTE "%s %s"

char *inherited_key(const struct setting *setting)
{
    return setting->section ? xasprintf("%s.%s", setting->section, setting->key)
                            : xstrdup(setting->key);
}

void inherited_note(struct strlist *inherited, const struct policy *policy)
{
    array_for_each(setting, policy_settings, SETTINGS) {
        AUTO_FREE char *key = inherited_key(setting);

        if (!setting->list)
            continue;
        strlist_for_each(entry, setting_list(setting, policy)) {
            /* In the form in which it will be asked for. */
            AUTO_JSON json_object *text = json_text(entry);
            AUTO_FREE char *note = xasprintf(NOTE, key, json_object_get_string(text));

            strlist_add_once(inherited, note);
        }
    }
}

void inherited_leave_out(const struct strlist *inherited, const char *key, json_object *entries,
                         json_object *added)
{
    json_for_each(entry, entries) {
        AUTO_FREE char *note = xasprintf(NOTE, key, json_object_get_string(entry));

        if (!strlist_has(inherited, note))
            json_push(json_get(added, key) ?: json_set(added, key, json_object_new_array()),
                      json_object_get(entry));
    }
}
