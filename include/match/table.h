/* How the matcher reads a table and loops: all that differs between the kernel and a process. */
#pragma once

#ifdef __bpf__

/* The includer has declared the functions of bpf/maps.h. */
typedef __u32 lg_table; /* the guard's id */
typedef const struct lg_page *lg_words;

/* A global function is verified once, however often and with whatever values it is called. */
#define LG_FUNCTION GLOBAL
#define LG_INLINE static __always_inline

#define lg_table_word table_word
#define lg_table_page table_page
#define lg_page_word page_word
#define lg_loop(limit, callback, context) bpf_loop((limit), (callback), (context), 0)

#else

#include <linux/types.h>
#include <stdbool.h>

#include "../layout.h"
#include "policy/policy.h"

typedef const struct policy_table *lg_table;
typedef lg_table lg_words; /* a process has the whole table in one piece */

#define LG_FUNCTION static
#define LG_INLINE static inline

LG_INLINE __u32 lg_page_word(lg_words page, __u32 index)
{
    return index < page->count ? page->words[index] : 0;
}

#define lg_table_page(table, kind, index) ((void)(kind), (table))
#define lg_table_word(table, kind, index) lg_page_word((table), (index))

LG_INLINE void lg_loop(__u32 limit, long (*callback)(__u32, void *), void *context)
{
    for (__u32 i = 0; i < limit; i++)
        if (callback(i, context))
            return;
}

#endif
