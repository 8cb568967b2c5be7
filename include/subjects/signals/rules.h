/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_SIGNALS(RULE)                                                                  \
    RULE(SIGNAL_OUTSIDE, "signal-outside", true, RULE_ON,                                          \
         "the target is not part of this job. Mock the call, or signal a child of the test.")      \
    RULE(SIGNAL_PROTECTED, "signal-protected", false, RULE_ON,                                     \
         "the target is a protected process. Mock the call, or signal a child of the test.")       \
    RULE(SIGNAL_BROADCAST, "signal-broadcast", false, RULE_ON,                                     \
         "kill(-1) signals every process that it can. Look for a PID that is -1, or a process "    \
         "group that is 1.")                                                                       \
    RULE(SIGNAL_SIBLING, "signal-sibling", true, RULE_ON,                                          \
         "this isolated scope did not start the target. Signal only its own children.")
