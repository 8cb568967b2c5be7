/* Answers the requests of liveguard.h, which arrive as signal 0 with a magic si_errno. */
#pragma once

#include "core/job.h"
#include "core/last_denial.h"
#include "core/process_scope.h"

INLINE int answer(u32 value)
{
    return -(int)(LG_SCOPE_ANSWER + value % LG_SCOPE_ANSWER);
}

/* Its terms are in place. */
INLINE int scope_fill(struct scope *scope, u32 id, u32 parent_id, u32 flags)
{
    struct scope *parent = scope_get(parent_id);

    scope->references = 1;
    scope->creator = thread_identity();
    __builtin_memset(scope->tallies, 0, sizeof(scope->tallies));
    scope->parent = parent_id;
    scope->flags = flags & (LG_SCOPE_ISOLATE | LG_SCOPE_ALLOW_ALL | LG_SCOPE_APART);
    scope->depth = scope_depth(parent_id) + 1;
    scope->isolation = parent ? parent->isolation : 0;
    scope->labelled = parent ? parent->labelled : 0;
    scope->binds = parent ? parent->binds : false;
    if (flags & LG_SCOPE_ISOLATE)
        scope->isolation = id;
    if (scope->terms.label[0])
        scope->labelled = id;
    if (scope->terms.bindings[0].name)
        scope->binds = true;
    return scope->depth > LG_SCOPE_DEPTH ? -ELOOP : 0;
}

/* The task's reference to its old scope passes to the new one. */
GLOBAL int scope_enter(u32 flags, u64 terms)
{
    u64 task = bpf_get_current_task();
    struct lg_task *entry = bpf_map_lookup_elem(&tasks, &task);
    struct lg_shared *state = shared_state();

    if (!entry || !state)
        return -ENOSPC;

    struct scratch *scratch = scratch_get(scratch_claim());

    if (!scratch)
        return -EAGAIN;

    /* Odd, so never 0, which stands for no scope. */
    u32 id = __sync_fetch_and_add(&state->scope_serial, 2) | 1;
    int r = bpf_probe_read_user(&scratch->scope.terms, sizeof(scratch->scope.terms), (void *)terms)
                ? -EFAULT
                : scope_fill(&scratch->scope, id, entry->scope, flags);

    if (r == 0 && bpf_map_update_elem(&scopes, &id, &scratch->scope, BPF_NOEXIST))
        r = -ENOSPC;
    scratch_release(scratch);
    if (r < 0)
        return r;
    entry->scope = id;
    return answer(0);
}

GLOBAL int scope_leave(u32 flags)
{
    u64 task = bpf_get_current_task();
    struct lg_task *entry = bpf_map_lookup_elem(&tasks, &task);
    u32 id = entry ? entry->scope : 0;
    struct scope *scope = scope_get(id);

    if (!entry || !scope || scope->creator != thread_identity())
        return -ENOENT;
    scope->flags |= flags & LG_SCOPE_REVOKE;
    scope_hold(scope->parent);
    entry->scope = scope->parent;
    scope_release(id);
    return answer(0);
}

static long scope_outwards_step(u32 index __attribute__((unused)), struct scope_walk *walk)
{
    return !scope_next(walk);
}

INLINE struct scope_tally *scope_tally_of(u32 id, u32 flags)
{
    struct scope_walk walk = {id, 0, 0};
    u64 tally = flags % (1 << LG_SCOPE_OUTWARDS_SHIFT);

    slow_loop(flags >> LG_SCOPE_OUTWARDS_SHIFT, scope_outwards_step, &walk);

    struct scope *scope = scope_get(walk.id);

    barrier_var(tally);
    return scope && tally < LG_TALLIES ? &scope->tallies[tally] : NULL;
}

GLOBAL int scope_report(u32 id, u32 op, u32 flags, u64 part)
{
    struct scope_tally *tally = scope_tally_of(id, flags);

    if (op == LG_SCOPE_LAST_EVENT) {
        int byte = last_denial_byte(tally ? tally->last_scope : 0, part);

        return byte < 0 ? byte : answer(byte);
    }
    if (tally && op == LG_SCOPE_PROGRAM)
        return answer(table_byte(tally->last_rule >> 32, LG_TABLE_PROGRAM, part));
    if (!tally || part > LG_RULE_ID_MAX)
        return answer(0);
    if (op == LG_SCOPE_DENIALS)
        return answer(part < 6 ? tally->denials >> part * 10 & 1023 : 0);
    if (part == 0)
        tally->rule_in_hand = tally->last_rule;

    u64 last = tally->rule_in_hand;

    return answer((u8)(RULE_WORD(last >> 32, (u32)last, id, part / 4) >> part % 4 * 8));
}

struct rule_search {
    u64 guard;
    u64 hash;
    u64 found;
};

static long rule_search_step(u32 rule, struct rule_search *search)
{
    if (rule_id_hash(search->guard, rule) != search->hash)
        return LOOP_GO_ON;
    search->found =
        RULE_WORD(search->guard, rule, waivable, 0) ? LG_SCOPE_RULE_WAIVABLE : LG_SCOPE_RULE_FIXED;
    return LOOP_STOP;
}

/* One guard's part of an answer. The highest counts. */
GLOBAL u32 scope_ask_guard(u32 id, u32 scope, const struct lg_scope_request *request)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !request)
        return 0;

    struct rule_search search = {id, request->argument, LG_SCOPE_RULE_UNKNOWN};
    bool enforces = !(guard->flags & LG_GUARD_AUDIT);

    if (request->op == LG_SCOPE_PING)
        return 1 + enforces;
    if (request->op == LG_SCOPE_KEEPS)
        return enforces &&
               variable_judge(id, scope, request->argument, LG_ENV_STRIP | LG_ENV_SESSION) > 0;
    if (request->op == LG_SCOPE_RULE)
        slow_loop(guard->rule_count, rule_search_step, &search);
    return search.found;
}

INLINE u32 scope_ask_guards(const struct lg_task *job, const struct lg_scope_request *request)
{
    u32 highest = 0;

    for_each_guard(id, job) {
        u32 part = scope_ask_guard(id, job->scope, request);

        highest = part > highest ? part : highest;
    }
    return highest;
}

/* Returns 0, as the kernel would, for any other signal 0 and when no guard is left. */
GLOBAL int scope_control(u64 siginfo, const struct lg_task *job)
{
    struct queued_siginfo info;
    struct lg_scope_request request = {.op = LG_SCOPE_PING};

    if (!job || bpf_probe_read_kernel(&info, sizeof(info), (void *)siginfo) ||
        info.error != LG_SCOPE_MAGIC || !scope_ask_guards(job, &request))
        return 0;
    if (bpf_probe_read_user(&request, sizeof(request), (void *)info.value))
        return -EFAULT;
    switch (request.op) {
    case LG_SCOPE_ENTER:
        return scope_enter(request.flags, request.argument);
    case LG_SCOPE_LEAVE:
        return scope_leave(request.flags);
    case LG_SCOPE_DENIALS:
    case LG_SCOPE_LAST_RULE:
    case LG_SCOPE_LAST_EVENT:
    case LG_SCOPE_PROGRAM:
        return scope_report(job->scope, request.op, request.flags, request.argument);
    case LG_SCOPE_RECORD:
        return job_includes(job, request.flags)
                   ? answer(table_byte(request.flags, LG_TABLE_RECORD, request.argument))
                   : -ENOENT;
    case LG_SCOPE_NESTING:
        return answer(scope_depth(job->scope));
    case LG_SCOPE_PING:
    case LG_SCOPE_RULE:
        return answer(scope_ask_guards(job, &request));
    case LG_SCOPE_KEEPS:
        return answer(!scope_ask_guards(job, &request));
    default:
        return -EINVAL;
    }
}
