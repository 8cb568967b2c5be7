/* The settings that belong to no subject: the switches of rules, and what an event may show. */
#pragma once

#include "policy/setting.h"

extern const struct setting label_variables_setting, label_operands_setting;
extern const struct setting shown_words_setting, shown_operands_setting, secret_signs_setting;
