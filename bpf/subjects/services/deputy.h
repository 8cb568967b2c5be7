/* The deputy rule: no connection to a server outside the job that would act for it. */
#pragma once

#include "core/listener.h"
#include "core/verdict.h"
#include "subjects/files/files.h"
#include "subjects/services/abi.h"

GLOBAL int is_deputy_address(u32 guard, u64 address)
{
    /* The name follows the family and a NUL, and has no NUL of its own to end it. */
    u64 start = address + OFFSET_OF(unix_address, name) + sizeof(u16) + 1;
    u64 length = READ_AT(unix_address, address, len) - sizeof(u16) - 1;
    char name[sizeof(struct sockaddr_un) + sizeof(u64)] = {0};

    barrier_var(length);
    if (length > sizeof(struct sockaddr_un))
        return false;
    bpf_probe_read_kernel(name, length, (void *)start);
    return mark_get(guard, LG_MARK_DEPUTY_ADDRESS, name_hash(address_of(name))) != 0;
}

INLINE int is_deputy_path(u32 guard, u64 dentry)
{
    return heritage_of(guard, dentry).flags & LG_ANCHOR_DEPUTY;
}

INLINE bool is_deputy(u32 guard, u64 listener, u64 server)
{
    if (server &&
        (mark_get(guard, LG_MARK_DEPUTY_PROGRAM, name_hash(program_name(server))) ||
         mark_get(guard, LG_MARK_DEPUTY_PROGRAM, name_hash(server + OFFSET_OF(task_struct, comm)))))
        return true;
    if (is_abstract(listener))
        return is_deputy_address(guard, FOLLOW(unix_sock, listener, addr));
    return is_deputy_path(guard, FOLLOW(unix_sock, listener, path.dentry));
}

GLOBAL int deputy_judge(u32 id, u64 listener, struct act *act)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !act || !rule_on(guard, LG_RULE_DEPUTY))
        return 0;
    act_on_server(act, listener, listener);
    return is_deputy(id, listener, act->task) && verdict(id, LG_RULE_DEPUTY, act, LG_KIND_CONNECT);
}
