/*
 * Finds the process behind a socket, as `ss -p` does: the oldest that has it open. PID 1 and a
 * user's systemd count only if no other has, since they keep the sockets of the services that they
 * start.
 */
#pragma once

#include "core/maps.h"
#include "lib/pid.h"

#define DESCRIPTORS_PER_STEP 8
#define HOLDER_STEPS_MAX (1 << 18)

struct holder {
    u64 task;
    u64 descriptor;
};

/* The search is long, so its results are kept. Each is checked before it is used. */
static struct holder holders[1024];

struct holder_search {
    u64 file;
    u64 first_task;
    struct holder at;
    u64 files; /* the array of `at.task` */
    u64 file_count;
    struct holder found;
};

/* The place of the file among the next descriptors, or -1. */
GLOBAL int file_among(u64 file, u64 files)
{
    u64 some[DESCRIPTORS_PER_STEP];

    bpf_probe_read_kernel(some, sizeof(some), (void *)files);
#pragma unroll
    for (int i = 0; i < DESCRIPTORS_PER_STEP; i++)
        if (some[i] == file)
            return i;
    return -1;
}

GLOBAL int is_service_manager(u64 task)
{
    return READ_AT(task_struct, task, tgid) == 1 ||
           kernel_word(task + OFFSET_OF(task_struct, comm)) ==
               WORD('s', 'y', 's', 't', 'e', 'm', 'd', 0);
}

static long holder_search_step(u32 index __attribute__((unused)), struct holder_search *search)
{
    if (search->at.descriptor >= search->file_count) {
        u64 link = FOLLOW(task_struct, search->at.task, tasks.next);
        u64 task = link - OFFSET_OF(task_struct, tasks);
        u64 table = FOLLOW(task_struct, task, files, fdt);

        search->at = (struct holder){task, 0};
        search->files = FOLLOW(fdtable, table, fd);
        search->file_count = READ_AT(fdtable, table, max_fds);
        return !link || task == search->first_task;
    }

    int place = file_among(search->file, search->files + search->at.descriptor * sizeof(u64));

    if (place < 0) {
        search->at.descriptor += DESCRIPTORS_PER_STEP;
        return LOOP_GO_ON;
    }
    search->found = (struct holder){search->at.task, search->at.descriptor + place};
    search->file_count = 0;
    return !is_service_manager(search->at.task);
}

/* 0 if no process holds the socket, as with a server in the kernel. */
GLOBAL u64 socket_holder(u64 sock)
{
    u64 file = FOLLOW(sock, sock, sk_socket, file);
    struct holder *known = HASHED_SLOT(holders, file);

    if (!file)
        return 0;

    u64 task = known->task;

    /* A manager may have started the service since. */
    if (kernel_word(FOLLOW(task_struct, task, files, fdt, fd) + known->descriptor * sizeof(u64)) ==
            file &&
        !is_service_manager(task))
        return task;
    task = first_task();

    struct holder_search search = {file, task, {task, 0}, .file_count = unknown_zero()};

    slow_loop(HOLDER_STEPS_MAX, holder_search_step, &search);
    *known = search.found;
    return search.found.task;
}
