/* The places of uncommitted work, as the hash table that the hooks read. */
#pragma once

#include "spec/spec.h"

MUST_CHECK int uncommitted_add_table(struct spec *spec, __u32 number, const __u64 *places,
                                     size_t count, struct error *error);
