/* The environment of whoever called sudo, which sudo's own process still has. */
#pragma once

#include "base/strlist.h"

/* Adds NAME=VALUE for each variable that sudo has dropped. Only root can read them. */
void sudo_env_read(struct strlist *dropped);
