/* The container rule. The relay judges requests to an engine; here the way around it is closed. */
#pragma once

#include "core/listener.h"
#include "core/protected.h"
#include "core/verdict.h"
#include "subjects/containers/abi.h"
#include "subjects/files/files.h"

INLINE bool is_engine_socket(u32 guard, u64 listener)
{
    u64 dentry = FOLLOW(unix_sock, listener, path.dentry);

    return dentry && mark_get(guard, LG_MARK_ENGINE_SOCKET, heritage_of(guard, dentry).hash);
}

/* Under `attach`, the relay may be in the job's cgroup. It is protected there. */
GLOBAL int container_judge(u32 id, u64 listener, struct act *act)
{
    if (!act || !guard_has_rule(id, LG_RULE_CONTAINER) || !is_engine_socket(id, listener) ||
        pid_protected(bpf_get_current_task(), id))
        return 0;
    act_on_server(act, listener, listener);
    return verdict(id, LG_RULE_CONTAINER, act, LG_KIND_CONNECT);
}
