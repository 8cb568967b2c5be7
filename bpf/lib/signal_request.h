/* A process of ours asks the hooks through signal 0, with a magic si_errno and an address. */
#pragma once

#include "lib/base.h"

/* Returns 1 with the request, 0 for any other signal, or -EFAULT. */
INLINE int signal_request_read(u64 siginfo, int magic, void *request, u32 size)
{
    if ((int)kernel_word(siginfo + offsetof(struct queued_siginfo, error)) != magic)
        return 0;

    u64 address = kernel_word(siginfo + offsetof(struct queued_siginfo, value));

    return bpf_probe_read_user(request, size, (void *)address) ? -EFAULT : 1;
}
