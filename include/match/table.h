/* How the matcher reads a table and loops: all that differs between the kernel and a process. */
#pragma once

#ifdef __bpf__

/* The includer has declared table_word(), the LG_TABLE_ numbers and the BPF helpers. */
typedef __u32 lg_table; /* the guard's id */

/* A global function is verified once, however often and with whatever values it is called. */
#define LG_FUNCTION __noinline
#define LG_INLINE static __always_inline

#define lg_command_word(table, index) table_word((table), LG_TABLE_COMMANDS, (index))
#define lg_env_word(table, index) table_word((table), LG_TABLE_ENV, (index))
#define lg_loop(limit, callback, context) bpf_loop((limit), (callback), (context), 0)

#else

#include <linux/types.h>
#include <stdbool.h>

#include "policy/policy.h"

typedef const struct policy_table *lg_table;

#define LG_FUNCTION static
#define LG_INLINE static inline

LG_INLINE __u32 lg_table_word(lg_table table, __u32 index)
{
    return index < table->count ? table->words[index] : 0;
}

#define lg_command_word lg_table_word
#define lg_env_word lg_table_word

LG_INLINE void lg_loop(__u32 limit, long (*callback)(__u32, void *), void *context)
{
    for (__u32 i = 0; i < limit; i++)
        if (callback(i, context))
            return;
}

#endif
