/* Builds an event and queues it. The actor is captured here, as it is often gone a moment later. */
#pragma once

#include "core/act.h"
#include "core/contained.h"
#include "core/job.h"
#include "core/last_denial.h"
#include "core/runner_label.h"
#include "core/tentative.h"
#include "endpoint.h"
#include "lib/file_call.h"

/* Returns the parent. */
GLOBAL u64 process_describe(u64 task, struct lg_process *process)
{
    if (!process)
        return 0;
    process->pid = READ_AT(task_struct, task, tgid);
    BPF_CORE_READ_INTO(&process->comm, (struct task_struct *)task, group_leader, comm);
    return FOLLOW(task_struct, task, real_parent);
}

INLINE char *event_end(struct event_buffer *event)
{
    u64 used = event->head.label_bytes + event->head.actor_bytes + event->head.target_bytes;

    return &event->text[used % EVENT_TEXT_BYTES];
}

/* Appends at most `limit` bytes of a string to the target's text. True once that is full. */
GLOBAL int target_append(u32 buffer, u64 string, u64 limit, u32 from_user)
{
    struct scratch *scratch = scratch_get(buffer);

    if (!scratch)
        return true;

    struct event_buffer *event = &scratch->event;
    u64 room = LG_TARGET_BYTES - event->head.target_bytes;
    u64 size = limit < room ? limit + 1 : room;
    char *end = event_end(event);
    long length;

    barrier_var(size);
    if (size > LG_TARGET_BYTES)
        return true;
    if (from_user)
        length = bpf_probe_read_user_str(end, size, (void *)string);
    else
        length = bpf_probe_read_kernel_str(end, size, (void *)string);
    if (length > 0)
        event->head.target_bytes += length;
    if (length > 0 && (u64)length < room)
        return false;
    event->head.flags |= LG_TARGET_CUT;
    return true;
}

struct target_walk {
    u64 at;
    u64 limit;
    u64 buffer;
};

static long append_argument(u32 index, struct target_walk *walk)
{
    u64 argument = user_pointer(walk->at, index, walk->limit);

    return !argument || target_append(walk->buffer, argument, LG_TARGET_BYTES, true);
}

static long append_dentry(u32 index __attribute__((unused)), struct target_walk *walk)
{
    u64 dentry = walk->at;

    if (!dentry || dentry == walk->limit)
        return LOOP_STOP;
    walk->at = dentry_parent(dentry);
    return target_append(walk->buffer, dentry_name(dentry), LG_TARGET_BYTES, false) != 0;
}

static long append_cgroup(u32 index __attribute__((unused)), struct target_walk *walk)
{
    u64 cgroup = walk->at;

    walk->at = cgroup_parent(cgroup);
    return !walk->at || target_append(walk->buffer, cgroup_name(cgroup), LG_TARGET_BYTES, false);
}

#define APPEND_ALL(name, step)                                                                     \
    GLOBAL int name(u32 buffer, u64 from, u64 limit)                                               \
    {                                                                                              \
        return (int)slow_loop(LG_TARGET_BYTES, (step),                                             \
                              &(struct target_walk){from, limit, buffer});                         \
    }

APPEND_ALL(append_arguments, append_argument)
APPEND_ALL(append_path, append_dentry)
APPEND_ALL(append_cgroups, append_cgroup)

/* Inline, its locals would take stack in every caller of describe_target(), even where unused. */
GLOBAL int append_address(u32 buffer, u64 address)
{
    u64 path = address + OFFSET_OF(unix_address, name) + sizeof(u16);
    u64 length = READ_AT(unix_address, address, len) - sizeof(u16);
    bool abstract = !(u8)kernel_word(path);

    return target_append(buffer, path + abstract, length - abstract, false);
}

/* `endpoint` and `database` are addresses; the second may be 0. */
GLOBAL int append_endpoint(u32 buffer, u64 endpoint, u64 database, u32 from_user)
{
    struct scratch *scratch = scratch_get(buffer);

    if (!scratch)
        return 0;

    char *end = event_end(&scratch->event);

    bpf_probe_read_kernel(end, sizeof(struct lg_endpoint), (void *)endpoint);
    scratch->event.head.target_bytes += sizeof(struct lg_endpoint);
    return target_append(buffer, database ? database : endpoint, database ? LG_TARGET_BYTES : 0,
                         from_user);
}

GLOBAL int describe_file(u32 buffer, u64 dentry)
{
    struct scratch *scratch = scratch_get(buffer);

    if (!scratch)
        return 0;
    if (FOLLOW(dentry, dentry, d_inode))
        scratch->event.head.flags |= LG_TARGET_EXISTS;
    else if (opens_temporary_file())
        scratch->event.head.flags |= LG_TARGET_TEMPORARY;
    return 0;
}

/* `kind` is a constant in each hook, so that a program holds only the readers that it needs. */
INLINE void describe_target(u32 buffer, const struct act *act, enum lg_kind kind)
{
    if (kind == LG_KIND_SIGNAL && act->kind == LG_KIND_SIGNAL)
        append_cgroups(buffer, task_cgroup(act->task), 0);
    if (kind == LG_KIND_EXEC)
        append_arguments(buffer, act->source, act->compat);
    if (kind == LG_KIND_FILE) {
        append_path(buffer, act->source, act->limit);
        describe_file(buffer, act->source);
    }
    if (kind == LG_KIND_CGROUP_FILE) {
        target_append(buffer, act->source, LG_TARGET_BYTES, false);
        append_cgroups(buffer, act->limit, 0);
    }
    if (kind == LG_KIND_CONNECT || kind == LG_KIND_BUS_CALL)
        append_address(buffer, act->source);
    if (kind == LG_KIND_BUS_CALL) {
        target_append(buffer, act->limit, LG_BUS_TEXT_BYTES - 1, false);
        target_append(buffer, act->limit + LG_BUS_TEXT_BYTES, LG_BUS_TEXT_BYTES - 1, false);
    }
    if (kind == LG_KIND_ENDPOINT) {
        append_endpoint(buffer, act->source, act->limit, false);
        append_cgroups(buffer, task_cgroup(act->task), 0);
    }
    if (kind == LG_KIND_ENV && act->source)
        target_append(buffer, act->source, act->limit, true);
}

INLINE void describe_label(struct event_buffer *event, u32 id)
{
    struct scope *scope = scope_get(id);

    scope = scope ? scope_get(scope->labelled) : NULL;
    if (scope)
        event->head.label_bytes =
            bpf_probe_read_kernel_str(event->text, LG_LABEL_BYTES, scope->terms.label);
}

INLINE void describe_arguments(struct event_buffer *event)
{
    u64 mm = FOLLOW(task_struct, bpf_get_current_task(), mm);
    u64 start = READ_AT(mm_struct, mm, arg_start);
    u64 length = READ_AT(mm_struct, mm, arg_end) - start;
    char *end = event_end(event);

    barrier_var(length);
    if (length > LG_ACTOR_ARGV_BYTES) {
        length = LG_ACTOR_ARGV_BYTES;
        event->head.flags |= LG_ACTOR_CUT;
    }
    if (bpf_probe_read_user(end, length, (void *)start) == 0)
        event->head.actor_bytes = length;
}

/* Fills in the head and the label. Returns the buffer's number, or -1 if the event is lost. */
GLOBAL int event_begin(u32 id, u32 rule, u32 action, const struct act *act)
{
    struct lg_guard *guard = guard_get(id);
    u64 counter = action;

    barrier_var(counter);
    if (!guard || !act || counter >= LG_ACTIONS)
        return -1;
    __sync_fetch_and_add(&guard->counts[counter], 1);

    u64 number = __sync_fetch_and_add(&guard->events, 1) + 1;
    bool crowded = guard->queued - guard->ledger.tally.taken >= LG_RING_FAIR_SHARE &&
                   bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) > LG_RING_BYTES / 8 * 7;
    u32 buffer = crowded ? SCRATCH_BUFFERS : scratch_claim();
    struct scratch *scratch = scratch_get(buffer);
    u64 task = bpf_get_current_task();

    if (!scratch) {
        __sync_fetch_and_add(&guard->lost, 1);
        return -1;
    }

    struct lg_event *head = &scratch->event.head;

    head->number = number;
    head->boot_time = bpf_ktime_get_boot_ns();
    head->anchor = act->anchor;
    head->guard = id;
    head->uid = bpf_get_current_uid_gid();
    head->detail = act->detail;
    head->rule = rule;
    head->action = action;
    head->kind = act->kind;
    head->flags = head->label_bytes = head->actor_bytes = head->target_bytes = 0;
    if (action == LG_DENIED && act->weight == ACT_TENTATIVE) {
        head->flags = LG_TENTATIVE;
        tentative_note(id, act, number);
    }
    process_describe(act->task, &head->target);
    task = process_describe(task, &head->actor);
    for (int i = 0; i < LG_ANCESTORS; i++)
        task = process_describe(task, &head->ancestors[i]);
    describe_label(&scratch->event, act->scope);
    container_label(buffer, bpf_get_current_task());
    return (int)buffer;
}

GLOBAL int event_add_arguments(u32 buffer)
{
    struct scratch *scratch = scratch_get(buffer);

    if (scratch && scratch->event.head.kind != LG_KIND_ENV)
        describe_arguments(&scratch->event);
    return 0;
}

GLOBAL int event_end_and_queue(u32 buffer, u32 scope)
{
    struct scratch *scratch = scratch_get(buffer);

    if (!scratch)
        return 0;

    struct event_buffer *event = &scratch->event;
    struct lg_guard *guard = guard_get(event->head.guard);
    u64 size = event_end(event) - (char *)event;

    barrier_var(size);
    if (guard && size <= sizeof(*event)) {
        bool queued = bpf_ringbuf_output(&ring, event, size, 0) == 0;

        __sync_fetch_and_add(queued ? &guard->queued : &guard->lost, 1);
    }
    if (event->head.action == LG_DENIED)
        last_denial_keep(scope, event, size);
    scratch_release(scratch);
    return 0;
}

INLINE void event_emit(u32 guard, u32 rule, u32 action, const struct act *act, enum lg_kind kind)
{
    int buffer = event_begin(guard, rule, action, act);

    if (buffer < 0)
        return;
    describe_runner_label(buffer, kind);
    event_add_arguments(buffer);
    describe_target(buffer, act, kind);
    event_end_and_queue(buffer, act->scope);
}
