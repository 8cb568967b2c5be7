/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_CONTAINERS(RULE)                                                               \
    RULE(CONTAINER, "container", true, RULE_UNUSED, "the job did not make it")
