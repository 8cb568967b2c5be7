/*
 * The few of the kernel's types that the object reads. libbpf would search all 130,000 once for
 * each of ours, and again for each copy; it has no call that makes such an extract.
 */
#pragma once

#include <bpf/btf.h>

#include "base/error.h"
#include "casts.h"

/* Adds the kernel's types that have a name of `ours` to `btf`, and writes that to `file`. */
MUST_CHECK int types_extract(const struct btf *kernel, const struct btf *ours, struct btf *btf,
                             int file, struct lg_casts *casts, struct error *error);
