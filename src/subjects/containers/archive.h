/* A load names its tags inside the archive, which tar(1) reads as it passes. */
#pragma once

#include "subjects/containers/call.h"

/* Gives the call a sieve, if any tag is kept. */
void archive_load(struct call *call);
