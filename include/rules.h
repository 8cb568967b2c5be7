/* Rule numbers, shared by the kernel and the loader. A policy's own rules follow the built-in. */
#pragma once

enum lg_rule {
    LG_RULE_SIGNAL_OUTSIDE,
    LG_RULE_SIGNAL_PROTECTED,
    LG_RULE_SIGNAL_BROADCAST,
    LG_RULE_SIGNAL_SIBLING,
    LG_RULE_SERVICE_CONTROL,
    LG_RULE_DEPUTY,
    LG_RULE_CGROUP_CONTROL,
    LG_RULE_CHECKOUT,
    LG_RULE_PATH,
    LG_RULE_SESSION_ENV,
    LG_RULE_PIDS_MAX,
    LG_BUILTIN_RULES,
};

#define LG_RULE_ID_MAX 63
#define LG_RULES_MAX 30000
