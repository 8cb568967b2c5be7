/* Answers the requests of a guard's relay for containers. */
#pragma once

#include "lib/file_call.h"
#include "lib/signal_request.h"
#include "subjects/containers/container.h"
#include "subjects/containers/ends.h"

/* The actor is the relay's client, whose arguments the relay has read for us. */
GLOBAL int relay_describe(u32 buffer, u64 client, const struct lg_relay_request *request)
{
    struct scratch *scratch = scratch_get(buffer);

    if (!scratch || !request)
        return 0;

    struct lg_event *head = &scratch->event.head;
    u64 length = request->argument_bytes;

    head->uid = request->uid;
    head->actor_bytes = head->flags = 0;
    container_label(buffer, client);
    client = process_describe(client, &head->actor);
    for (int i = 0; i < LG_ANCESTORS; i++)
        client = process_describe(client, &head->ancestors[i]);
    barrier_var(length);
    if (length > LG_ACTOR_ARGV_BYTES) {
        length = LG_ACTOR_ARGV_BYTES;
        head->flags = LG_ACTOR_CUT;
    }
    if (bpf_probe_read_user(event_end(&scratch->event), length, (void *)request->arguments) == 0)
        head->actor_bytes = length;
    for (int i = 0; i < 3; i++)
        target_append(buffer, request->texts[i], LG_TARGET_BYTES, true);
    return 0;
}

/* As verdict(), in the scope of the client. Returns whether the act may pass. */
GLOBAL int relay_verdict(u64 client, const struct lg_relay_request *request)
{
    const struct lg_task *entry = task_entry(client);
    struct act act = {.scope = entry ? entry->scope : 0, .kind = LG_KIND_CONTAINER};

    if (!request)
        return false;

    u32 guard = request->guard;
    int action = request->op == LG_RELAY_REMARK
                     ? LG_AUDITED
                     : verdict_decide(guard, LG_RULE_CONTAINER, &act,
                                      scope_waives(act.scope, guard, LG_RULE_CONTAINER));
    int buffer =
        action == ALREADY_REPORTED ? -1 : event_begin(guard, LG_RULE_CONTAINER, action, &act);

    if (buffer >= 0) {
        relay_describe(buffer, client, request);
        event_end_and_queue(buffer, act.scope);
    }
    return !act.refused;
}

/* The relays of nested jobs each add their guard. */
GLOBAL int relay_add_container(const struct lg_relay_request *request)
{
    static const struct container empty;

    if (!request)
        return false;

    u64 key = request->container;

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

INLINE u64 sock_of_descriptor(u32 number)
{
    u64 file = file_of_descriptor(number);
    u64 socket = FOLLOW(file, file, private_data);

    return FOLLOW(socket, socket, file) == file ? FOLLOW(socket, socket, sk) : 0;
}

INLINE bool relay_serve(const struct lg_relay_request *request)
{
    u64 sock = sock_of_descriptor(request->socket);

    if (!guard_get(request->guard) ||
        engine_socket_role(request->guard, sock) != LG_SOCKET_OF_RELAY)
        return false;
    switch (request->op) {
    case LG_RELAY_PING:
        return true;
    case LG_RELAY_OBJECT:
    case LG_RELAY_REMARK:
        return relay_verdict(pid_task(FOLLOW(sock, sock, sk_peer_pid)), request);
    case LG_RELAY_CONTAINER:
    case LG_RELAY_STARTING:
        return relay_add_container(request);
    case LG_RELAY_ENDPOINT:
        return !bpf_map_update_elem(&container_ends, &request->endpoint, &request->container,
                                    BPF_ANY);
    case LG_RELAY_MAKE_ROOM:
        containers_make_room();
        return true;
    case LG_RELAY_IS_HELD:
        return container_is_held(request->container);
    default:
        return false;
    }
}

/* For any signal 0. Returns 0 unless it is such a request. */
GLOBAL int relay_control(u64 siginfo)
{
    struct lg_relay_request request;
    int found = signal_request_read(siginfo, LG_RELAY_MAGIC, &request, sizeof(request));

    if (found <= 0)
        return found;
    return relay_serve(&request) ? -LG_RELAY_YES : -LG_RELAY_NO;
}
