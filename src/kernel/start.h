/* Brings the enforcer up for a guard. */
#pragma once

#include "kernel/enforcer.h"

/* Loads what is missing of the programs for these rules, and proves that they refuse real calls. */
MUST_CHECK int enforcer_start(struct enforcer *enforcer, __u32 rules, struct error *error);
