/* What differs between processors. Each header here gives the same names. */
#pragma once

#if defined(__TARGET_ARCH_x86)
#include "arch/x86.h"
#elif defined(__TARGET_ARCH_arm64)
#include "arch/arm64.h"
#else
#error "only x86-64 and arm64 are supported"
#endif
