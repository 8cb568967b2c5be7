/* Answers the requests of a guard's relay for containers. */
#pragma once

#include "core/member.h"
#include "subjects/containers/container.h"
#include "subjects/containers/ends.h"
#include "subjects/relay/relay.h"

/* In the scope of the client's main thread. Returns whether the act may pass. */
GLOBAL int container_verdict(const struct lg_relay_request *request)
{
    if (!request)
        return false;

    u64 client = pid_task(FOLLOW(sock, sock_of_descriptor(request->socket), sk_peer_pid));
    const struct lg_task *entry = task_entry(client);
    struct act act = {.scope = entry ? entry->scope : 0, .kind = LG_KIND_CONTAINER};
    int buffer = request->op == LG_RELAY_REMARK
                     ? event_begin(request->guard, LG_RULE_CONTAINER, LG_AUDITED, &act)
                     : relay_verdict(request->guard, LG_RULE_CONTAINER, &act);

    if (buffer >= 0) {
        relay_describe_client(buffer, client, request);
        for (int i = 0; i < 3; i++)
            target_append(buffer, request->texts[i], LG_TARGET_BYTES, true);
        event_end_and_queue(buffer, act.scope);
    }
    return !act.refused;
}

/* The relays of nested jobs each add their guard. */
GLOBAL int container_add(const struct lg_relay_request *request)
{
    static const struct container empty;

    if (!request)
        return false;

    u64 key = request->object;

    bpf_map_update_elem(&containers, &key, &empty, BPF_NOEXIST);

    struct container *container = bpf_map_lookup_elem(&containers, &key);

    if (!container)
        return false;
    container->is_starting = request->op == LG_RELAY_STARTING;
    bpf_probe_read_user_str(container->label, sizeof(container->label), (void *)request->texts[0]);
    for (int i = 0; i < LG_NESTING_MAX; i++)
        if (!container->guards[i] || container->guards[i] == request->guard) {
            container->guards[i] = request->guard;
            return true;
        }
    return false;
}

/* Returns an enum lg_relay_answer, or 0 for another subject's request. */
INLINE int container_serve_relay(const struct lg_relay_request *request)
{
    switch (request->op) {
    case LG_RELAY_OBJECT:
    case LG_RELAY_REMARK:
        return relay_yes_if(container_verdict(request));
    case LG_RELAY_CONTAINER:
    case LG_RELAY_STARTING:
        return relay_yes_if(container_add(request));
    case LG_RELAY_ENDPOINT:
        return relay_yes_if(
            !bpf_map_update_elem(&container_ends, &request->value, &request->object, BPF_ANY));
    case LG_RELAY_MAKE_ROOM:
        containers_make_room();
        return LG_RELAY_YES;
    case LG_RELAY_IS_HELD:
        return relay_yes_if(container_is_held(request->object));
    default:
        return 0;
    }
}

/* The newest guard whose relay stands in for the engine at this path, or 0. */
GLOBAL u32 engine_relay_for(const struct lg_task *job, u64 path)
{
    u64 spelling = name_hash(path);
    u32 newest = 0;

    if (job)
        for_each_guard(id, job)
            if (id > newest && mark_get(id, LG_MARK_ENGINE_SPELLING, spelling) && guard_get(id) &&
                shares_relays_mounts(id) && guard_may_steer(id) &&
                !pid_protected(bpf_get_current_task(), id))
                newest = id;
    return newest;
}
