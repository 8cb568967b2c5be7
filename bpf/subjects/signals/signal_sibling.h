/* The signal-sibling rule: an isolated scope signals nothing else in the job. */
#pragma once

#include "core/act.h"
#include "core/job.h"
#include "core/scope.h"

INLINE bool breaks_signal_sibling(u32 id, const struct lg_guard *guard, const struct act *act)
{
    struct scope *scope = scope_get(act->scope);
    struct lg_task *entry = task_entry(act->task);

    return rule_on(guard, LG_RULE_SIGNAL_SIBLING) && scope && scope->isolation &&
           task_in_guard(act->task, id) && !(entry && scope_within(entry->scope, scope->isolation));
}
