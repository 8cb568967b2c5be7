/*
 * What a job needs to have its own denials put into words, without root: the program that can do
 * it, and a copy of the guard's record. The hooks hand both out, and judge by neither.
 */
#pragma once

#include "kernel/enforcer.h"
#include "spec/spec.h"

MUST_CHECK int legend_install_program(struct guard guard, struct error *error);
MUST_CHECK int legend_install_record(struct guard guard, const struct spec *spec,
                                     struct error *error);

struct legend_source {
    int (*byte_at)(const void *context, size_t at); /* less than 0 for no answer */
    const void *context;
};

MUST_CHECK int legend_read_record(struct legend_source source, struct spec *spec,
                                  struct error *error);
/* From inside the job of the guard with that id. */
MUST_CHECK int legend_read_own_record(__u32 guard, struct spec *spec, struct error *error);
