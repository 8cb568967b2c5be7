/* Tells the entries that came with a profile from those that the user added. */
#pragma once

#include "base/json.h"
#include "policy/settings.h"

/* As in a policy file, with a dot after the section: "write.allow". The caller frees it. */
char *inherited_key(const struct setting *setting);

/* Notes all that the policy's lists hold so far. */
void inherited_note(struct strlist *inherited, const struct policy *policy);

/* Sets `key` in `added` to those of `entries` that are not inherited, if there are any. */
void inherited_leave_out(const struct strlist *inherited, const char *key, json_object *entries,
                         json_object *added);
