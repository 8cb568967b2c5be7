/* The entry of a policy that would let a refused act pass, and how to write it. */
#pragma once

#include "base/json.h"
#include "base/text.h"

/*
 * Gives the event an "allow" with this key, such as "write.allow", and value. Its "because"
 * becomes `advice`, then all that the entry opens, and last that line of policy.
 */
void allowance_offer(json_object *event, const char *advice, const char *key, const char *value);
/* The same for a caller that knows better what it opens. */
void allowance_offer_opening(json_object *event, const char *advice, const char *key,
                             const char *value, const char *opens);
/* A copy of the event's "because" without such an offer. */
char *allowance_advice(json_object *event);
/* For a guard whose policy is in another file than the usual one. */
void allowance_name_file(json_object *event, const char *file);

/* `write: {allow: [VALUE]}`, and the value alone. It stays text, in YAML and in a terminal. */
void allowance_add_line(struct text *text, const char *key, const char *value);
void allowance_add_value(struct text *text, const char *value);
