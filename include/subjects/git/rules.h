/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_GIT(RULE)                                                                      \
    RULE(CHECKOUT, "checkout", true, RULE_UNUSED,                                                  \
         "this would change a protected checkout. Run git in a temporary repository, and mind "    \
         "the current directory and GIT_DIR. To let it happen: --no-checkout")                     \
    RULE(IRREVERSIBLE, "irreversible", true, RULE_UNUSED,                                          \
         "this could not be undone, so git was stopped, and has changed and sent nothing. Do not " \
         "try another way to the same end. To rewrite a pushed branch, use --force-with-lease. "   \
         "Otherwise ask the user to run the command.")
