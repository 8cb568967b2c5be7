/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_GIT(RULE)                                                                      \
    RULE(CHECKOUT, "checkout", true, RULE_UNUSED,                                                  \
         "this would change a protected checkout. Run git in a temporary repository, and mind "    \
         "the current directory and GIT_DIR. To let it happen: --no-checkout")                     \
    RULE(UNCOMMITTED, "uncommitted", true, RULE_UNUSED,                                            \
         "this file holds work that git does not have. Commit or ignore it, let the test work on " \
         "a copy")                                                                                 \
    RULE(IRREVERSIBLE, "irreversible", true, RULE_UNUSED,                                          \
         "this could destroy uncommitted work or history, so git was stopped, and has changed "    \
         "nothing. Do not try another way to the same end. Use `git switch` to change branch, "    \
         "`git stash -u` to set changes aside, `git revert` to undo a commit, or a new branch to " \
         "push to. `liveguard-bpf git` runs a checkout, reset, restore, clean or abort that "      \
         "would lose nothing. If none will do, ask the user to run the command.")
