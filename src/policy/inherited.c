#include "policy/inherited.h"

#include "base/alloc.h"

#define NOTE "%s %s"

void inherited_note(struct strlist *inherited, const struct values *values)
{
    strlist_free(inherited);
    for_each_setting(setting)
    {
        strlist_for_each(entry, values_of(values, setting)) {
            /* In the form in which it will be asked for. */
            AUTO_JSON json_object *text = json_text(entry);

            strlist_push(inherited, xasprintf(NOTE, setting->name, json_object_get_string(text)));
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
