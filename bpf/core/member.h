/* What a guard may not do if the service made it for a user who is not root. */
#pragma once

#include "core/maps.h"
#include "credentials.h"

/*
 * Whether the guard may look into the current task, or steer it. A member's may only refuse the
 * calls of one that has more rights than they, such as a setuid program.
 */
GLOBAL int guard_may_steer(u32 id)
{
    const struct lg_guard *guard = guard_get(id);

    if (!guard || !guard->member)
        return true;

    u64 rights = FOLLOW(task_struct, bpf_get_current_task(), real_cred);
    u32 group = READ_AT(cred___rights, rights, gid.val);

    return READ_AT(cred___rights, rights, euid.val) == guard->member &&
           READ_AT(cred___rights, rights, suid.val) == guard->member &&
           READ_AT(cred___rights, rights, egid.val) == group &&
           READ_AT(cred___rights, rights, sgid.val) == group &&
           (!kernel_word(rights + OFFSET_OF(cred___rights, cap_permitted)) ||
            READ_AT(cred___rights, rights, user_ns, level));
}

/* A relay can name any container. It counts if the member starts it, or could have. */
GLOBAL int guard_may_adopt_container(u32 id)
{
    const struct lg_guard *guard = guard_get(id);

    return guard && (guard->flags & LG_GUARD_ENGINE || guard_may_steer(id));
}
