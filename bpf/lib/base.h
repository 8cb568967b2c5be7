/* What every part of the BPF object needs. */
#pragma once

#include "kernel_types.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "event.h"
#include "layout.h"
#include "scope_abi.h"

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

/*
 * The verifier checks a global function once in each program, not once for each path to it, which
 * keeps loading cheap. It takes scalars, and pointers to plain structs that it must test for NULL.
 * So slow paths carry kernel objects as addresses, and read them through probes.
 */
#define GLOBAL __attribute__((noinline))
#define INLINE static __always_inline

enum {
    LOOP_GO_ON,
    LOOP_STOP,
    LOOP_MAX = 1 << 23,
};

/* Which of the fmod_ret back end's spare copies this is. */
const volatile __u32 copy_number = 0;

/*
 * For each pointer that we load from a hook's argument, newer verifiers search all of the kernel's
 * types several times to learn whether to trust it. We only read, so we waive that trust.
 */
const volatile bool has_rdonly_cast = false;
extern void *bpf_rdonly_cast(const void *object, u32 type) __ksym __weak;

#define UNTRUSTED(type, pointer)                                                                   \
    (has_rdonly_cast                                                                               \
         ? (struct type *)bpf_rdonly_cast((void *)(pointer), bpf_core_type_id_kernel(struct type)) \
         : (struct type *)(pointer))

/* Negation is the one operation that turns a pointer into a scalar for the verifier. */
INLINE u64 address_of(const void *pointer)
{
    u64 address = (u64)pointer;

    asm volatile("%0 = -%0\n%0 = -%0" : "+r"(address));
    return address;
}

/*
 * Newer verifiers hold that no argument of an LSM hook is NULL, and cut out the branch for one that
 * is. So a test for NULL must be made on the address.
 */
INLINE bool is_null(u64 pointer)
{
    return !address_of((void *)pointer);
}

/* The address goes through a variable, or CO-RE would relocate our own fields in it too. */
#define READ_VIA(variable, type, address, ...)                                                     \
    ({                                                                                             \
        struct type *(variable) = (void *)(address);                                               \
        BPF_CORE_READ((variable), __VA_ARGS__);                                                    \
    })
#define READ_AT(type, address, ...)                                                                \
    READ_VIA(___concat(object_, __COUNTER__), type, address, __VA_ARGS__)
#define FOLLOW(type, address, ...) ((u64)READ_AT(type, address, __VA_ARGS__))
#define OFFSET_OF(type, field) bpf_core_field_offset(((struct type *)0)->field)

INLINE u64 kernel_word(u64 address)
{
    u64 word;

    bpf_probe_read_kernel(&word, sizeof(word), (void *)address);
    return word;
}

/*
 * Linux 6.1 verifies only the first pass of a loop, and cuts out the branches that this pass cannot
 * take. So state that a callback branches on must start as a value that the verifier does not know.
 */
INLINE u64 unknown_zero(void)
{
    return kernel_word(0);
}

/* Up to eight characters as the word that a little-endian load gives. */
#define WORD(a, b, c, d, e, f, g, h)                                                               \
    ((u64)(a) | (u64)(b) << 8 | (u64)(c) << 16 | (u64)(d) << 24 | (u64)(e) << 32 |                 \
     (u64)(f) << 40 | (u64)(g) << 48 | (u64)(h) << 56)

/* A hook's result, in the range that the verifier wants proven. */
INLINE int hook_result(int result)
{
    asm volatile("if %0 s> 0 goto +1\n"
                 "if %0 s>= %1 goto +1\n"
                 "%0 = 0"
                 : "+w"(result)
                 : "i"(-MAX_ERRNO));
    return result;
}
