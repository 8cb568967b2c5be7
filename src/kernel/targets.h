/*
 * Points each program at its kernel function: bpf_lsm_HOOK, or security_HOOK for fmod_ret. It finds
 * them all in one pass over the kernel's types, where libbpf would take a pass for each.
 */
#pragma once

#include <bpf/libbpf.h>
#include <stdbool.h>

#include "base/error.h"

struct targets {
    bool lsm;
    bool has_rdonly_cast;
    int handler;
    struct target {
        char *function;
        __u32 id; /* 0 if the kernel has no such function */
        int parameters;
    } * items;
    size_t count;
};

/* Call it before opening the object. */
void targets_init(struct targets *targets, bool lsm);
void targets_free(struct targets *targets);

/* Call it for each object before loading it. */
int targets_find(struct targets *targets, struct bpf_object *object, struct error *error);

bool targets_is_lsm_hook(const struct bpf_program *program);
/* How many parameters a hook has: -1 if the kernel lacks it, and 0 for other programs. */
int targets_parameters(const struct targets *targets, const struct bpf_program *program);
