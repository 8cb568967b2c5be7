/* What every part of the BPF object needs. */
#pragma once

#include "kernel_types.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "arch/arch.h"
#include "casts.h"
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
 *
 * It is weak so that the compiler knows as little of its result as the verifier does: clang 18 and
 * later would drop a caller's test of a range that they have worked out.
 */
#define GLOBAL __attribute__((noinline, weak))
#define INLINE static __always_inline

/*
 * Each of these needs its row in src/kernel/hooks.c. Declare the arguments that you read, in any
 * order: the loader finds each in the kernel's prototype by its type, and among several of that
 * type by its name. It reads the declarations from NAME_arguments, and CO-RE moves each word there.
 */
#define PROGRAM(section, name, ...)                                                                \
    struct name##_arguments {                                                                      \
        EACH_ARGUMENT(ARGUMENT_SLOT, __VA_ARGS__)                                                  \
    } __attribute__((preserve_access_index));                                                      \
    INLINE int name##_body(void *context, __VA_ARGS__);                                            \
    SEC(section) int name(struct name##_arguments *context)                                        \
    {                                                                                              \
        _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wint-conversion\"");     \
        return name##_body(context EACH_ARGUMENT(ARGUMENT_WORD, __VA_ARGS__));                     \
        _Pragma("GCC diagnostic pop")                                                              \
    }                                                                                              \
    INLINE int name##_body(void *context __attribute__((unused)), __VA_ARGS__)
#define ARGUMENT_SLOT(word, declaration)                                                           \
    union {                                                                                        \
        declaration;                                                                               \
        u64 word;                                                                                  \
    } __attribute__((preserve_access_index));
#define ARGUMENT_WORD(word, declaration) , context->word
#define EACH_ARGUMENT(EACH, ...) ___apply(EACH_OF_, ___narg(__VA_ARGS__))(EACH, __VA_ARGS__)
#define EACH_OF_1(EACH, last) EACH(word1, last)
#define EACH_OF_2(EACH, first, ...) EACH(word2, first) EACH_OF_1(EACH, __VA_ARGS__)
#define EACH_OF_3(EACH, first, ...) EACH(word3, first) EACH_OF_2(EACH, __VA_ARGS__)
#define EACH_OF_4(EACH, first, ...) EACH(word4, first) EACH_OF_3(EACH, __VA_ARGS__)

#define HOOK(name, ...) PROGRAM("lsm/" #name, lg_##name, __VA_ARGS__)
#define TRACEPOINT(name, ...) PROGRAM("tp_btf/" #name, lg_##name, __VA_ARGS__)

enum {
    LOOP_GO_ON,
    LOOP_STOP,
    LOOP_MAX = 1 << 23,
};

/* Which of the fmod_ret back end's spare copies this is. */
const volatile __u32 copy_number = 0;

/*
 * For each pointer that we load from a hook's argument, Linux 6.3 and later search all of the
 * kernel's types several times to learn whether to trust it. We only read, so we waive that trust.
 */
const volatile struct lg_casts casts = {0};
extern void *bpf_rdonly_cast(const void *object, u32 type) __ksym __weak;

#define has_rdonly_cast (casts.dentry_id != 0)
#define UNTRUSTED(type, pointer)                                                                   \
    ({                                                                                             \
        u32 type_id_ = casts.type##_id;                                                            \
        (struct type *)(type_id_ ? bpf_rdonly_cast((void *)(pointer), type_id_)                    \
                                 : (void *)(pointer));                                             \
    })

/*
 * To the verifier, a change of byte order turns a pointer into a number. This one changes nothing,
 * and compiles to nothing. Negating twice will not do: Linux 6.17.0 keeps the pointer's type.
 *
 * Test a hook's argument for NULL through this too. Linux 6.12 and later hold that none is NULL,
 * and cut out the branch for one that is.
 */
INLINE u64 address_of(const void *pointer)
{
    u64 address = (u64)pointer;

    asm volatile("%0 = le64 %0" : "+r"(address));
    return address;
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

/* The same for a hot path. A load is cheaper than a probe, but needs a type that starts with a
 * word. */
INLINE u64 load_word(u64 address)
{
    return has_rdonly_cast ? (u64)UNTRUSTED(__kernel_timespec, address)->tv_sec
                           : kernel_word(address);
}

/*
 * Linux 6.1 verifies only the first pass of a loop, and cuts out the branches that this pass cannot
 * take. So state that a callback branches on must start as a value that the verifier does not know.
 */
volatile __u64 never_set;

INLINE u64 unknown_zero(void)
{
    return never_set;
}

/*
 * For a loop on a slow path. With flags that it knows, the verifier inlines the loop: that saves an
 * indirect call a round, but each such patch copies the whole program.
 */
#define slow_loop(...) bpf_loop(__VA_ARGS__, unknown_zero())

/* Up to eight characters as the word that a little-endian load gives. */
#define WORD(a, b, c, d, e, f, g, h)                                                               \
    ((u64)(a) | (u64)(b) << 8 | (u64)(c) << 16 | (u64)(d) << 24 | (u64)(e) << 32 |                 \
     (u64)(f) << 40 | (u64)(g) << 48 | (u64)(h) << 56)

/* A hook's result, in the range that Linux 6.12 and later want proven. */
INLINE int hook_result(int result)
{
    asm volatile("if %0 s> 0 goto +1\n"
                 "if %0 s>= %1 goto +1\n"
                 "%0 = 0"
                 : "+w"(result)
                 : "i"(-MAX_ERRNO));
    return result;
}
