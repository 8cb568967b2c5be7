/* __u8 to __u64, for headers that both sides share. */
#pragma once

#ifdef __bpf__
#include "kernel_abi.h"
#else
#include <linux/types.h>
#endif
