/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_DATABASES(RULE)                                                                \
    RULE(DATABASE, "database", true, RULE_UNUSED,                                                  \
         "this database is not the job's. Use one with \"test\" in its name")
