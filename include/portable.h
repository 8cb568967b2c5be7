/* For code that runs in the kernel, and on the host for `check`, unit tests and fuzzers. */
#pragma once

#include <stdbool.h>

#include "integers.h"

#ifdef __bpf__

/* bpf/lib/base.h explains these two. */
#define LG_FUNCTION GLOBAL
#define LG_INLINE INLINE
#define lg_loop(limit, callback, context) bpf_loop((limit), (callback), (context), 0)
/* Keeps a bounds check on the very register that is then used. */
#define LG_HIDE barrier_var

#else

#define LG_FUNCTION static __attribute__((unused))
#define LG_INLINE static inline
#define LG_HIDE(variable) (void)(variable)

LG_INLINE void lg_loop(__u32 limit, long (*callback)(__u32, void *), void *context)
{
    for (__u32 i = 0; i < limit; i++)
        if (callback(i, context))
            return;
}

#endif
