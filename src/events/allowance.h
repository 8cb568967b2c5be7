/* The entry of a policy that would let a refused act pass, and how to write it. */
#pragma once

#include "base/json.h"
#include "base/text.h"

/*
 * Gives the event an "allow" with this key, such as "write.allow", and value. Its "because"
 * becomes `advice`, and then that line of policy.
 */
void allowance_offer(json_object *event, const char *advice, const char *key, const char *value);

/* `write: {allow: [VALUE]}`, and the value alone. It stays text, in YAML and in a terminal. */
void allowance_add_line(struct text *text, const char *key, const char *value);
void allowance_add_value(struct text *text, const char *value);
