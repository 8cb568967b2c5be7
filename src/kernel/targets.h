/*
 * Points each program at its kernel function: bpf_lsm_HOOK, or security_HOOK for fmod_ret. It finds
 * them all in one pass over the kernel's types, where libbpf would take a pass for each.
 */
#pragma once

#include <bpf/libbpf.h>
#include <stdbool.h>

#include "base/error.h"
#include "casts.h"
#include "kernel/hooks.h"

struct targets {
    bool lsm;
    bool has_lsm;
    bool has_rdonly_cast;
    bool has_sendpage;
    int handler;
    int types; /* a file with those that the object reads */
    struct lg_casts casts;
    struct target {
        const struct hook *hook;
        char *function; /* NULL for a program that attaches to none */
        bool missing;
        __u32 id;
    } * items;
    size_t count;
};

/* Call it before opening the object. */
MUST_CHECK int targets_init(struct targets *targets, bool lsm, struct error *error);
void targets_free(struct targets *targets);

/*
 * Call it for each object before loading it. Fails with ENOPKG if `lsm` was asked of a kernel that
 * was built without the BPF LSM.
 */
MUST_CHECK int targets_find(struct targets *targets, struct bpf_object *object,
                            struct error *error);

const struct target *targets_of(const struct targets *targets, const struct bpf_program *program);
