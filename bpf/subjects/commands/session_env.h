/* The session-env rule: an exec may carry only the value that is bound for it. */
#pragma once

#include "core/act.h"
#include "core/scope.h"
#include "lib/exec_call.h"

#include "subjects/commands/abi.h"
#include "subjects/commands/match/env.h"

struct variable {
    struct user_reader reader;
    u64 name_hash;
    u32 guard;
    u32 state;
    u32 name_length;
    int last_byte;
};

static long variable_name_step(u32 index __attribute__((unused)), struct variable *variable)
{
    int byte = user_byte(&variable->reader);

    variable->last_byte = byte;
    if (byte <= 0 || byte == '=')
        return LOOP_STOP;
    variable->name_hash = lg_text_step(variable->name_hash, byte);
    variable->name_length++;
    if (variable->state)
        variable->state = lg_env_step(variable->guard, variable->state, byte);
    return LOOP_GO_ON;
}

#define VARIABLE_PASSES (-1)

/*
 * Returns VARIABLE_PASSES, or the length of the name of a variable that may not be passed on:
 * 0 if it cannot be read. `classes` says which of the policy's globs count.
 */
GLOBAL int variable_judge(u32 guard, u32 scope, u64 string, u32 classes)
{
    struct variable variable = {
        .reader.address = string,
        .name_hash = LG_TEXT_SEED,
        .guard = guard,
        .state = lg_env_start(guard),
    };

    bpf_loop(LOOP_MAX, variable_name_step, &variable, 0);
    if (variable.last_byte != '=')
        return variable.last_byte < 0 ? 0 : VARIABLE_PASSES;

    u64 bound = scope_binding(scope, variable.name_hash);

    if (!bound)
        bound = mark_get(guard, LG_MARK_BINDING, variable.name_hash);
    if (!bound && !(variable.state && lg_env_class(guard, variable.state) & classes))
        return VARIABLE_PASSES;

    u64 value = user_text_hash(variable.reader.address);

    if (value == LG_TEXT_SEED || (bound && value == bound))
        return VARIABLE_PASSES;
    return (int)variable.name_length;
}

struct env_scan {
    const struct exec_call *call;
    struct act *act;
    u64 guard;
    u64 found;
};

static long env_scan_step(u32 index, struct env_scan *scan)
{
    u64 string = user_pointer(scan->call->envp, index, scan->call->compat);
    int length = variable_judge(scan->guard, scan->act->scope, string, LG_ENV_SESSION);

    if (length < 0)
        return LOOP_GO_ON;
    scan->act->source = string;
    scan->act->limit = length;
    scan->found = true;
    return LOOP_STOP;
}

/* Whether the exec carries another session's variable. If so, `act` points at its name. */
INLINE int env_leaks(const struct exec_call *call, u32 id, struct act *act)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !rule_on(guard, LG_RULE_SESSION_ENV))
        return false;

    struct scope *scope = act->scope ? scope_get(act->scope) : NULL;
    struct env_scan scan = {call, act, id, false};

    if (guard->flags & LG_GUARD_ENV || (scope && scope->binds))
        bpf_loop(READ_AT(linux_binprm, call->bprm, envc), env_scan_step, &scan, 0);
    return (int)scan.found;
}

/* `liveguard-bpf scope` is the way to shed such variables, and its own exec is judged in turn. */
INLINE bool starts_scope(const struct exec_call *call)
{
    u64 name = dentry_name(FOLLOW(linux_binprm, call->bprm, file, f_path.dentry));
    u64 verb = 0;

    if (kernel_word(name) != WORD('l', 'i', 'v', 'e', 'g', 'u', 'a', 'r') ||
        kernel_word(name + 6) != WORD('a', 'r', 'd', '-', 'b', 'p', 'f', 0))
        return false;
    bpf_probe_read_user_str(&verb, sizeof(verb), (void *)user_pointer(call->argv, 1, call->compat));
    return verb == WORD('s', 'c', 'o', 'p', 'e', 0, 0, 0);
}
