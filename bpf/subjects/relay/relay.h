/* What the kernel does for any relay: it knows one, protects it, and logs for its clients. */
#pragma once

#include "core/protected.h"
#include "core/quiet.h"
#include "core/verdict.h"
#include "lib/signal_request.h"
#include "subjects/relay/abi.h"

INLINE u64 relay_fact(u32 guard, enum lg_relay_fact fact)
{
    return mark_get(guard, LG_MARK_RELAY, fact);
}

GLOBAL u64 sock_of_descriptor(u32 number)
{
    u64 file = file_of_descriptor(number);
    u64 socket = FOLLOW(file, file, private_data);

    return FOLLOW(socket, socket, file) == file ? FOLLOW(socket, socket, sk) : 0;
}

/* Under another root, the same path means something else to the relay. */
GLOBAL int shares_relays_root(u32 guard)
{
    u64 root = FOLLOW(task_struct, bpf_get_current_task(), fs, root.dentry);

    return READ_AT(dentry, root, d_inode, i_ino) == relay_fact(guard, LG_RELAY_ROOT_INODE);
}

/* So it may in another mount namespace. */
GLOBAL int shares_relays_mounts(u32 guard)
{
    u64 mount = FOLLOW(task_struct, bpf_get_current_task(), fs, root.mnt) - OFFSET_OF(mount, mnt);

    return (u32)READ_AT(mount, mount, mnt_id) == relay_fact(guard, LG_RELAY_ROOT_MOUNT) &&
           shares_relays_root(guard);
}

/* The actor is the relay's client, whose strings the relay has read for us. */
GLOBAL int relay_describe_client(u32 buffer, u64 client, const struct lg_relay_request *request)
{
    struct scratch *scratch = scratch_get(buffer);

    if (!scratch || !request)
        return 0;

    struct lg_event *head = &scratch->event.head;
    u64 length = request->strings[1] - request->strings[0];

    head->uid = request->uid;
    head->actor_bytes = head->flags = 0;
    container_label(buffer, client);
    __builtin_memcpy(SLOT(label_scans, buffer)->strings, request->strings,
                     sizeof(request->strings));
    label_find(buffer);
    label_copy(buffer);
    client = process_describe(client, &head->actor);
    for (int i = 0; i < LG_ANCESTORS; i++)
        client = process_describe(client, &head->ancestors[i]);
    barrier_var(length);
    if (length > LG_ACTOR_ARGV_BYTES) {
        length = LG_ACTOR_ARGV_BYTES;
        head->flags = LG_ACTOR_CUT;
    }
    if (bpf_probe_read_user(event_end(&scratch->event), length, (void *)request->strings[0]) == 0)
        head->actor_bytes = length;
    return 0;
}

/* As verdict(), in the act's scope. Returns the buffer of the event that it has begun, or -1. */
INLINE int relay_verdict(u32 guard, u32 rule, struct act *act)
{
    int action = verdict_decide(guard, rule, act, scope_waives(act->scope, guard, rule));

    return action == ALREADY_REPORTED ? -1 : event_begin(guard, rule, action, act);
}

/* It may be a member, if `attach` ran inside its own cgroup. */
INLINE bool relay_enlist(u32 id)
{
    struct lg_guard *guard = guard_get(id);
    u64 task = bpf_get_current_task();
    struct lg_pid_key key = {id, READ_AT(task_struct, task, tgid),
                             READ_AT(task_struct, task, group_leader, start_boottime)};

    if (!guard || !task_in_guard(task, id))
        return true;
    guard->flags |= LG_GUARD_SHELTERS;
    if (key.start_time > guard->newest_protected)
        guard->newest_protected = key.start_time;
    return !bpf_map_update_elem(&protected_pids, &key, &id, BPF_ANY);
}

GLOBAL int relay_note_death(u32 guard, u64 what)
{
    int buffer = event_begin(guard, 0, LG_NOTED, &(struct act){.kind = LG_KIND_RELAY});

    if (buffer >= 0) {
        target_append(buffer, what, LG_TARGET_BYTES, true);
        event_end_and_queue(buffer, 0);
    }
    return true;
}

INLINE int relay_yes_if(bool is_so)
{
    return is_so ? LG_RELAY_YES : LG_RELAY_NO;
}

/* Returns an enum lg_relay_answer, or 0 for a proper request that is some subject's. */
GLOBAL int relay_serve(const struct lg_relay_request *request)
{
    const struct lg_guard *guard = request ? guard_get(request->guard) : NULL;

    if (!request || !guard)
        return LG_RELAY_GONE;

    u64 badge = relay_fact(request->guard, LG_RELAY_BADGE);

    if (!badge ||
        (sock_inode(sock_of_descriptor(request->badge)) != badge && (u32)bpf_get_current_uid_gid()))
        return LG_RELAY_NO;
    switch (request->op) {
    case LG_RELAY_PING:
        return LG_RELAY_YES;
    case LG_RELAY_ENLIST:
        return relay_yes_if(relay_enlist(request->guard));
    case LG_RELAY_DIED:
        return relay_yes_if(relay_note_death(request->guard, request->texts[0]));
    case LG_RELAY_AMENDMENTS:
        return LG_RELAY_BYTE + (u8)guard->amendments;
    case LG_RELAY_RECORD:
        return LG_RELAY_BYTE + table_byte(request->guard, LG_TABLE_RECORD, request->value);
    default:
        return 0;
    }
}
