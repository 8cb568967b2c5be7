/* The built-in rules, for the kernel and the loader. A policy's own are numbered after them. */
#pragma once

#include "subjects/table.h"

#define LG_RULE_NUMBER(name, ...) LG_RULE_##name,

enum lg_rule {
    LG_RULES(LG_RULE_NUMBER) LG_BUILTIN_RULES,
};

_Static_assert(LG_BUILTIN_RULES <= 32, "a guard has a bit for each");

#define LG_RULE_ID_MAX 63
#define LG_RULES_MAX 30000
