/* A program can attach and enforce nothing, so a test process makes real, harmless calls. */
#pragma once

#include "kernel/enforcer.h"

/* The errno when a call went through. */
#define PROOF_FAILED ENOKEY

/* Fails unless the kernel refuses a call of each hook family. No guard counts these calls. */
MUST_CHECK int proof_run(const struct enforcer *enforcer, struct error *error);
