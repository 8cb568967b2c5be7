/* Reads the PID that the current system call writes to a cgroup file. */
#pragma once

#include "lib/memory.h"
#include "lib/pid.h"

/* Stands for a task whose number does not pass through the writer's memory. */
#define TASK_UNSEEN 1
#define NUMBER_STEPS_MAX 4096

struct number_scan {
    struct user_reader reader;
    u64 left;     /* in this segment */
    u64 segments; /* the caller's iovec array */
    u64 segments_left;
    u64 base; /* 0 until the first digit */
    u64 number;
};

/* The kernel takes blanks and a sign, and then a number as C spells it: 26, 032 or 0x1a. */
INLINE bool number_takes(struct number_scan *scan, int byte)
{
    int letter = byte | ('a' - 'A');
    u32 digit = byte > '9' ? letter - 'a' + 10 : byte - '0';

    if (!scan->base && (byte == '+' || (byte > 0 && byte <= ' ')))
        return true;
    if (!scan->base)
        scan->base = byte == '0' ? 8 : 10;
    if (letter == 'x' && !scan->number)
        scan->base = 16;
    else if (digit < scan->base)
        scan->number = scan->number * scan->base + digit;
    else
        return false;
    return true;
}

GLOBAL int number_advance(struct number_scan *scan)
{
    struct iovec segment = {0};

    if (!scan)
        return LOOP_STOP;
    if (scan->left) {
        scan->left--;
        return !number_takes(scan, user_byte(&scan->reader));
    }
    if (!scan->segments_left)
        return LOOP_STOP;
    bpf_probe_read_user(&segment, sizeof(segment), (void *)scan->segments);
    scan->reader.address = segment.base;
    scan->left = segment.length;
    scan->segments += sizeof(segment);
    scan->segments_left--;
    return LOOP_GO_ON;
}

static long number_step(u32 index __attribute__((unused)), struct number_scan *scan)
{
    return number_advance(scan) != 0;
}

/* The task whose number the current system call writes, TASK_UNSEEN, or 0. */
GLOBAL u64 task_being_written(void)
{
    struct syscall call = syscall_current();
    struct number_scan scan = {0};

    if (SYSCALL_IS(call, WRITE) || SYSCALL_IS(call, PWRITE)) {
        scan.reader.address = syscall_argument(call, 1);
        scan.left = syscall_argument(call, 2);
    } else if (SYSCALL_IS(call, WRITEV) || SYSCALL_IS(call, PWRITEV) ||
               SYSCALL_IS(call, PWRITEV2)) {
        if (syscall_is_compat(call))
            return 0;
        scan.segments = syscall_argument(call, 1);
        scan.segments_left = syscall_argument(call, 2);
    } else {
        return syscall_moves_pages(call) ? TASK_UNSEEN : 0;
    }
    bpf_loop(NUMBER_STEPS_MAX, number_step, &scan, 0);
    return scan.number ? task_by_number(scan.number) : 0;
}
