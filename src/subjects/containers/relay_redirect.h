/* Loads the program that leads a job's connections for an engine's socket to its relay. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"
#include "subjects/containers/abi.h"

/* From Linux 6.7. */
bool redirect_is_possible(void);

/* Returns the link to the cgroup. `guards` is that map, and `paths` are as clients spell them. */
MUST_CHECK int redirect_attach(const struct lg_redirect *settings, const struct strlist *paths,
                               int guards, int cgroup);
