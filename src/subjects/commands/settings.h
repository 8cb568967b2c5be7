/* The settings for commands and their variables. */
#pragma once

#include "policy/setting.h"

/* The schema of a list of maps. */
#define ONE_OR_MORE(name)                                                                          \
    "{'anyOf': [{'$ref': '#/definitions/" name "'}, {'type': 'array', 'items': {'$ref': "          \
    "'#/definitions/" name "'}}, {'type': 'null'}]}"

extern const struct setting commands_setting, interpreters_setting;
extern const struct setting strip_env_setting, session_env_setting, bindings_setting;
