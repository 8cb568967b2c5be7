/* Loads the BPF object, attaches its programs and pins it all. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* The ELF bytes of the object that this binary carries. */
const void *load_object(size_t *size);

/* As LSM programs, or else as up to `copies` fmod_ret programs on each security_*() function. */
int load_programs(bool lsm, unsigned copies, struct error *error);
