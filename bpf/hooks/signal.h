/* Signals, however they are sent. */
#pragma once

#include "core/scope_requests.h"
#include "hooks/relay_requests.h"
#include "subjects/signals/signals.h"
#include "subjects/work/work.h"

HOOK(task_kill, struct task_struct *target, struct kernel_siginfo *info, int signal,
     const struct cred *credentials)
{
    int answer =
        signal == 0 ? relay_control(address_of(info)) ?: keeper_control(address_of(info)) : 0;
    struct task_struct *current = bpf_get_current_task_btf();
    u64 sender = address_of(current);
    struct lg_task job;

    if (answer || !may_be_in_job(sender))
        return hook_result(answer);
    target = UNTRUSTED(task_struct, target);

    enum signal_reach reach = signal_reach();

    if (signal && reach != REACH_ALL && plainly_own(bpf_map_lookup_elem(&tasks, &sender), target))
        return 0;
    if (!job_of(sender, &job))
        return 0;
    if (signal == 0)
        return hook_result(scope_control(address_of(info), &job));
    /* With credentials, or from an exiting task, the kernel is the sender. */
    if (target->tgid == current->tgid || address_of(credentials) || current->flags & PF_EXITING)
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;
    return hook_result(signal_judge_all(&job, address_of(target), signal, reach));
}
