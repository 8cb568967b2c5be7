/* Tells the entries that came with a profile from those that the user added. */
#pragma once

#include "base/json.h"
#include "policy/setting.h"

/* Notes all that the policy's lists hold so far. */
void inherited_note(struct strlist *inherited, const struct values *values);

/* Sets `key` in `added` to those of `entries` that are not inherited, if there are any. */
void inherited_leave_out(const struct strlist *inherited, const char *key, json_object *entries,
                         json_object *added);
