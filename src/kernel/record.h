/* A guard's record: its spec in a pinned map, so that it lives and dies with the programs. */
#pragma once

#include "base/text.h"
#include "kernel/enforcer.h"
#include "spec/spec.h"

/* Replaces the record in one step. */
MUST_CHECK int record_write(struct guard guard, const struct spec *spec, struct error *error);
MUST_CHECK int record_read(struct guard guard, struct spec *spec, struct error *error);
MUST_CHECK int record_read_bytes(const char *build, const char *name, struct text *bytes,
                                 struct error *error);
/* Fails if it is not pinned. Needs no lock. */
MUST_CHECK int record_check(const char *build, const char *name, struct error *error);
void record_remove(const char *build, const char *name);

/* Whether a guard of any build has this name. True if there is no telling. Needs no lock. */
bool record_exists(const char *name);
