/* Events as JSON lines, for output that may reach a terminal or a CI log. */
#pragma once

#include "base/json.h"
#include "base/text.h"

/* What text_add_printable() would escape is spelt \uXXXX, so no value changes. */
void jsonl_add(struct text *text, json_object *value);
void jsonl_print(FILE *out, json_object *event);
