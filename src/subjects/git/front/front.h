/*
 * The kernel sees a git command, but not what is modified, so it refuses each one that may destroy
 * work. The front stands before git, asks it what would be lost, and tells the kernel. It refuses
 * nothing itself, and a command that goes around it is still judged.
 */
#pragma once

#include "base/error.h"

/* Runs git with these arguments. Returns a status, unless it has become git. */
int front_run(char **arguments);
/* Makes `git` on our PATH mean the front, through a link below `directory`. */
MUST_CHECK int front_install(const char *directory, struct error *error);
