/* The process that keeps one tree's copies, as the job's user and outside the job. */
#pragma once

#include "spec/spec.h"
#include "sys/user.h"

/* By this the kernel knows who may write to the store. */
#define KEEPER_NAME "lg-keeper"

/*
 * For a fresh child. It writes 0 or a negative errno to `gate`, once it listens at the address.
 * After the gate has closed, it lives only as long as the guard keeps the tree.
 */
_Noreturn void keeper_main(const struct spec *spec, const struct user *user, const char *root,
                           const char *address, int gate);
