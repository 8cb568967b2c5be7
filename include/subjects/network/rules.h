/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_NETWORK(RULE)                                                                  \
    RULE(LIVE_SERVICE, "live-service", true, RULE_UNUSED,                                          \
         "this server runs outside the job. Let the test start its own")                           \
    RULE(REMOTE, "remote", true, RULE_UNUSED, "this is another machine. Mock the call")
