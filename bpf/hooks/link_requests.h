/*
 * Answers the requests of scope_abi.h that arrive as the target of a new symbolic link, which any
 * language can make. No such link comes to be. docs/reference.md has the format.
 */
#pragma once

#include "core/scope_requests.h"

struct link_request {
    u64 text; /* what is left to read */
    u32 op;
    u32 flags;
    u32 scope; /* the one that it is about */
    u32 of_process;
};

/* Reads up to seven digits, and what ends them. */
GLOBAL u32 link_number(struct link_request *request)
{
    u32 number = 0;

    if (!request)
        return 0;

    u64 word = kernel_word(request->text++);

    for (int i = 0; i < 7 && (u8)(word - '0') <= 9; i++, word >>= 8, request->text++)
        number = number * 10 + (u8)(word - '0');
    /* Never past the end of the text, beyond which lie other paths. */
    request->text -= (u8)word == 0;
    return number;
}

static long link_hash_step(u32 index, struct name_scan *scan)
{
    u8 byte = kernel_word(scan->address + index);

    if (!byte)
        return LOOP_STOP;
    scan->hash = lg_text_step(scan->hash, byte);
    return LOOP_GO_ON;
}

GLOBAL u64 link_rule_hash(u64 text)
{
    struct name_scan scan = {text, LG_TEXT_SEED};

    slow_loop(LG_RULE_ID_MAX + 1, link_hash_step, &scan);
    return scan.hash;
}

/* Returns the id of a scope with one reference, or 0. */
GLOBAL u32 link_make_scope(u32 parent, const struct link_request *request)
{
    struct lg_shared *state = shared_state();
    struct scratch *scratch = state && request ? scratch_get(scratch_claim()) : NULL;

    if (!state || !request || !scratch)
        return 0;

    struct scope *scope = &scratch->scope;
    u32 id = __sync_fetch_and_add(&state->scope_serial, 2) | 1;

    /* A read that fails leaves zeros. */
    bpf_probe_read_kernel(&scope->terms, sizeof(scope->terms), NULL);
    bpf_probe_read_kernel_str(scope->terms.label, sizeof(scope->terms.label),
                              (void *)request->text);

    bool fits = scope_fill(scope, id, parent, 0) == 0;

    scope->flags |= request->flags & (LG_SCOPE_REVOKE | LG_SCOPE_APART);
    if (request->of_process)
        scope->creator = 0;
    fits = fits && bpf_map_update_elem(&scopes, &id, scope, BPF_NOEXIST) == 0;
    scratch_release(scratch);
    if (fits)
        scope_hold(parent);
    return fits ? id : 0;
}

GLOBAL int link_enter(const struct link_request *request)
{
    struct lg_task *entry = task_entry(bpf_get_current_task());

    if (!request || !entry)
        return -ENOSPC;

    u32 old = request->of_process ? request->scope : entry->scope;
    u32 parent = request->scope ? request->scope : entry->scope;
    u32 id = link_make_scope(parent, request);

    if (!id)
        return scope_depth(parent) < LG_SCOPE_DEPTH ? -ENOSPC : -ELOOP;
    if (!request->of_process) {
        entry->scope = id;
    } else if (!process_scope_replace(old, id)) {
        scope_release(id);
        return -EAGAIN;
    }
    scope_release(old);
    return answer(0);
}

GLOBAL int link_leave_process(u32 id, u32 flags)
{
    u64 leader = current_leader();
    const struct process_scope *process = process_scope_of(leader);
    struct scope *scope = scope_get(id);

    if (!process || !scope)
        return -ENOENT;
    scope->flags |= flags & LG_SCOPE_REVOKE;
    if (id == process->first)
        return answer(process_scope_forget(leader));

    u32 parent = scope->parent;

    scope_hold(parent);

    bool has_left = process_scope_replace(id, parent);

    scope_release(has_left ? id : parent);
    return has_left ? answer(0) : -EAGAIN;
}

/* A thread that is back in its process's scope lets go of it, as the process may soon leave it. */
GLOBAL int link_leave_thread(u32 flags)
{
    int reply = scope_leave(flags);
    struct lg_task *entry = task_entry(bpf_get_current_task());
    const struct process_scope *process = process_scope_of(current_leader());
    const struct scope *first = process ? scope_get(process->first) : NULL;

    if (!entry || !process || !first || scope_in_force(entry->scope) != process->id)
        return reply;

    u32 old = entry->scope;

    entry->scope = first->parent;
    scope_hold(entry->scope);
    scope_release(old);
    return reply;
}

/* Only whoever entered a scope adds to its waivers. */
GLOBAL int link_allow(const struct link_request *request)
{
    struct scope *scope = request ? scope_get(request->scope) : NULL;

    if (!request || !scope || (!request->of_process && scope->creator != thread_identity()))
        return -ENOENT;
    if (request->flags & LG_SCOPE_ALLOW_ALL) {
        scope->flags |= LG_SCOPE_ALLOW_ALL;
        return answer(0);
    }

    u64 rule = link_rule_hash(request->text);

    for (int i = 0; i < LG_SCOPE_WAIVERS; i++)
        if (!scope->terms.waivers[i] || scope->terms.waivers[i] == rule) {
            scope->terms.waivers[i] = rule;
            return answer(0);
        }
    return -E2BIG;
}

/* One guard's part of an answer, as scope_ask_guard() gives it, but within a file hook's frames. */
GLOBAL u32 link_ask_guard(u32 id, u64 rule)
{
    const struct lg_guard *guard = guard_get(id);
    struct rule_search search = {id, rule, LG_SCOPE_RULE_UNKNOWN};

    if (!guard)
        return 0;
    if (!rule)
        return guard->flags & LG_GUARD_AUDIT ? 1 : 2;
    slow_loop(guard->rule_count, rule_search_step, &search);
    return search.found;
}

/* For rule 0, the answer to LG_SCOPE_PING. */
GLOBAL u32 link_ask_guards(const struct lg_task *job, u64 rule)
{
    u32 highest = 0;

    if (!job)
        return 0;
    for_each_guard(id, job) {
        u32 part = link_ask_guard(id, rule);

        highest = part > highest ? part : highest;
    }
    return highest;
}

/* The target starts with /dev/null/liveguard/, where no link can lead. */
INLINE bool is_request(u64 target)
{
    return kernel_word(target) == WORD('/', 'd', 'e', 'v', '/', 'n', 'u', 'l') &&
           kernel_word(target + 8) == WORD('l', '/', 'l', 'i', 'v', 'e', 'g', 'u') &&
           (u32)kernel_word(target + 16) == WORD('a', 'r', 'd', '/', 0, 0, 0, 0);
}

/* Returns 0 for any other link, and when no guard is left. */
GLOBAL int link_control(u64 target)
{
    struct link_request request = {.text = target + sizeof("/dev/null/liveguard/") - 1};
    struct lg_task job;
    u32 state = is_request(target) && job_of_current(&job) ? link_ask_guards(&job, 0) : 0;

    if (!state)
        return 0;
    request.of_process = link_number(&request);
    request.op = link_number(&request);
    request.flags = link_number(&request);
    if (request.of_process) {
        const struct process_scope *process = process_scope_of(current_leader());

        request.scope = process ? process->id : 0;
    } else {
        request.scope = scope_in_force(job.scope);
    }
    switch (request.op) {
    case LG_SCOPE_PING:
        return answer(state);
    case LG_SCOPE_ENTER:
        return link_enter(&request);
    case LG_SCOPE_LEAVE:
        return request.of_process ? link_leave_process(request.scope, request.flags)
                                  : link_leave_thread(request.flags);
    case LG_SCOPE_ALLOW:
        return link_allow(&request);
    case LG_SCOPE_DENIALS:
    case LG_SCOPE_LAST_RULE:
    case LG_SCOPE_LAST_EVENT:
    case LG_SCOPE_PROGRAM:
        return scope_report(request.scope, request.op, request.flags, link_number(&request));
    case LG_SCOPE_NESTING:
        return answer(scope_depth(request.scope));
    case LG_SCOPE_RULE:
        return answer(link_ask_guards(&job, link_rule_hash(request.text)));
    default:
        return -EINVAL;
    }
}
