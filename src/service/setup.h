/* Installs and removes the service. Each can be repeated, also after a failure. */
#pragma once

#include "base/error.h"

/* `user` becomes a member, unless it is NULL. */
MUST_CHECK int setup_install(const char *user, struct error *error);
MUST_CHECK int setup_remove_member(const char *user, struct error *error);
/* Guards that stand go on. */
MUST_CHECK int setup_remove(struct error *error);
