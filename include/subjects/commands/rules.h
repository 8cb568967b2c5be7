/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_COMMANDS(RULE)                                                                 \
    RULE(SESSION_ENV, "session-env", true, RULE_ON,                                                \
         "this variable holds another session's value. Unset it for the child, or bind it with "   \
         "--bind.")
