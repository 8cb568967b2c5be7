/*
 * Finds the name that a test runner has given the current process, in its arguments or its
 * environment. They are read only for an event, so no exec pays for it.
 */
#pragma once

#include "core/act.h"
#include "core/member.h"
#include "core/scratch.h"

/* A step reads a byte of an argument or of a name, or a piece of a value. */
#define LABEL_ARGUMENT_STEPS 4096
#define LABEL_VARIABLE_STEPS 65536

/* Not on the stack, of which a file hook has little left here. */
struct label_scan {
    struct lg_mark_key name;
    u64 at;
    u64 end;
    u64 array; /* the next pointer, if the strings do not follow one another */
    u64 pointer_bytes;
    u64 operands; /* up to the one that is the label */
    u64 rank;
    u64 found;
    u8 byte;
    u8 in_value;
    char value[LG_LABEL_BYTES];
    u64 strings[4]; /* where the arguments start and end, and the environment */
};

/* One for each scratch buffer. */
static struct label_scan label_scans[SCRATCH_BUFFERS];

INLINE bool label_scan_advance(struct label_scan *scan)
{
    return scan->at != scan->end && bpf_probe_read_user(&scan->byte, 1, (void *)scan->at++) == 0;
}

INLINE u64 label_scan_mark(const struct label_scan *scan)
{
    const u64 *mark = bpf_map_lookup_elem(&marks, &scan->name);

    return mark ? *mark : 0;
}

static long label_argument_step(u32 index __attribute__((unused)), struct label_scan **context)
{
    struct label_scan *scan = *context;
    bool starts_word = !scan->byte;

    if (!label_scan_advance(scan))
        return LOOP_STOP;
    if (starts_word && scan->byte != '-' && scan->operands && --scan->operands == 0) {
        scan->found = scan->at - 1;
        return LOOP_STOP;
    }
    if (!scan->byte && !scan->operands)
        scan->operands = label_scan_mark(scan);
    scan->name.hash =
        scan->byte && scan->byte != '/' ? lg_text_step(scan->name.hash, scan->byte) : LG_TEXT_SEED;
    return LOOP_GO_ON;
}

INLINE void label_scan_next_string(struct label_scan *scan)
{
    scan->name.hash = LG_TEXT_SEED;
    scan->in_value = false;
    if (!scan->array)
        return;
    scan->at = 0;
    if (scan->pointer_bytes == sizeof(u32))
        bpf_probe_read_user(&scan->at, sizeof(u32), (void *)scan->array);
    else
        bpf_probe_read_user(&scan->at, sizeof(u64), (void *)scan->array);
    scan->array += scan->pointer_bytes;
}

static long label_variable_step(u32 index __attribute__((unused)), struct label_scan **context)
{
    struct label_scan *scan = *context;

    if (!label_scan_advance(scan))
        return LOOP_STOP;
    scan->in_value |= scan->byte == '=';
    if (scan->in_value && scan->byte) {
        u64 rank = label_scan_mark(scan);
        long size = bpf_probe_read_user_str(scan->value, sizeof(scan->value), (void *)scan->at);

        if (size > 1 && rank && rank >= scan->rank) {
            scan->rank = rank;
            scan->found = scan->at;
        }
        scan->at += size > 1 ? size - 1 : 0;
    }
    scan->name.hash = lg_text_step(scan->name.hash, scan->byte);
    if (!scan->byte)
        label_scan_next_string(scan);
    return LOOP_GO_ON;
}

GLOBAL int label_aim_at_process(u32 buffer)
{
    u64 mm = FOLLOW(task_struct, bpf_get_current_task(), mm);
    u64 *strings = SLOT(label_scans, buffer)->strings;

    strings[0] = READ_AT(mm_struct, mm, arg_start);
    strings[1] = READ_AT(mm_struct, mm, arg_end);
    strings[2] = READ_AT(mm_struct, mm, env_start);
    strings[3] = READ_AT(mm_struct, mm, env_end);
    return 0;
}

/* Returns whether another variable could still change the label. */
GLOBAL int label_find(u32 buffer)
{
    struct label_scan *scan = SLOT(label_scans, buffer);
    struct scratch *scratch = scratch_get(buffer);

    __builtin_memset(scan, 0, offsetof(struct label_scan, value));
    if (!scratch || scratch->event.head.label_bytes)
        return false;
    scan->name.guard = scratch->event.head.guard;
    scan->name.kind = LG_MARK_LABEL_SCRIPT;
    scan->at = scan->strings[0];
    scan->end = scan->strings[1];
    label_scan_next_string(scan);
    slow_loop(LABEL_ARGUMENT_STEPS, label_argument_step, &scan);
    if (scan->found || !guard_may_steer(scan->name.guard))
        return false;

    scan->name.kind = LG_MARK_LABEL_VARIABLE;
    scan->at = scan->strings[2];
    scan->end = scan->strings[3];
    label_scan_next_string(scan);
    slow_loop(LABEL_VARIABLE_STEPS, label_variable_step, &scan);
    return true;
}

/* A shell passes a program variables that it did not start with itself. */
GLOBAL int label_find_in_exec(u32 buffer)
{
    struct label_scan *scan = SLOT(label_scans, buffer);
    struct syscall call = syscall_current();

    scan->array = syscall_is_execveat(call) ? syscall_argument(call, 3) : syscall_argument(call, 2);
    scan->pointer_bytes = syscall_is_compat(call) ? sizeof(u32) : sizeof(u64);
    scan->end = 0;
    label_scan_next_string(scan);
    return (int)slow_loop(scan->array ? LABEL_VARIABLE_STEPS : 0, label_variable_step, &scan);
}

GLOBAL int label_copy(u32 buffer)
{
    struct scratch *scratch = scratch_get(buffer);
    u64 label = SLOT(label_scans, buffer)->found;

    if (!scratch || !label)
        return 0;

    long size = bpf_probe_read_user_str(scratch->event.text, LG_LABEL_BYTES, (void *)label);

    scratch->event.head.label_bytes = size > 1 ? size : 0;
    return 0;
}

/* For an event that no scope has labelled. `kind` is a constant, so few programs hold all three. */
INLINE void describe_runner_label(u32 buffer, enum lg_kind kind)
{
    label_aim_at_process(buffer);
    if (label_find(buffer) && (kind == LG_KIND_EXEC || kind == LG_KIND_ENV))
        label_find_in_exec(buffer);
    label_copy(buffer);
}
