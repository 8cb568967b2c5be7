/* Giving up what a process of ours does not use. Nothing here can be taken back. */
#pragma once

#include <linux/capability.h>
#include <stdint.h>

#include "sys/user.h"

#define RIGHT(name) (1ULL << CAP_##name)

/* Keeps at most these capabilities, and no exec can gain any. Only for a single thread. */
MUST_CHECK int rights_keep(uint64_t wanted, struct error *error);
/* Keeps none, and takes the user's ids, without their other groups or their environment. */
MUST_CHECK int rights_give_up(const struct user *user, struct error *error);
