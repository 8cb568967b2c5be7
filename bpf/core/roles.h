/* What the commands that led to a task make of it, for each of its guards: enum lg_role. */
#pragma once

#include "core/job.h"

INLINE u32 roles_at(u32 all, u32 index)
{
    return all >> index * LG_ROLE_BITS & LG_ROLES;
}

GLOBAL u32 current_roles(u32 guard)
{
    const struct lg_task *entry = task_entry(bpf_get_current_task());

    if (entry)
        for_each_guard(id, entry)
            if (id == guard)
                return roles_at(entry->roles, at_);
    return 0;
}

/* `named` are the roles that the lists give a command, in the places of all guards. */
INLINE u32 roles_after_exec(u32 before, u32 named)
{
    const u32 each = 0x11111111;
    u32 tests = named / LG_ROLE_TESTS & each;
    u32 hands_on = (before | named) / LG_ROLE_HANDS_ON & each & ~tests;

    return (named & each * LG_ROLE_FETCHES) | ((before | named) & each * LG_ROLE_TESTS) |
           hands_on * (LG_ROLE_FETCHES | LG_ROLE_HANDS_ON);
}

_Static_assert(LG_ROLE_BITS == 4 && LG_NESTING_MAX == 8, "a hexadecimal digit for each guard");

INLINE void roles_follow_exec(u32 before, u32 named)
{
    struct lg_task *entry = before | named ? task_entry(bpf_get_current_task()) : NULL;

    if (entry)
        entry->roles = roles_after_exec(before, named);
}
