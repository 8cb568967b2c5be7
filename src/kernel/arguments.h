/* Kernels add and move a hook's arguments, so each is looked up in the running kernel's types. */
#pragma once

#include <bpf/btf.h>

#include "base/error.h"

/*
 * `ours` has the struct PROGRAM_arguments, as bpf/lib/base.h declares it. This adds one of that
 * name to `extract`, with each word where the kernel's `function` has that argument. Fails with
 * ENOEXEC if one is missing or ambiguous.
 */
MUST_CHECK int arguments_place(const struct btf *ours, const char *program,
                               const struct btf *kernel, __u32 function, struct btf *extract,
                               struct error *error);
