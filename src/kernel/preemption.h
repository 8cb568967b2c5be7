#pragma once

#include <stdbool.h>

/* Whether the kernel can preempt a BPF program. True if there is no telling. */
bool kernel_preempts(void);
