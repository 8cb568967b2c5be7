/* Looks up the names of hosts in connect.allow. */
#pragma once

#include "base/strlist.h"

/*
 * Puts each name's addresses in its place. All are asked for at once, under one short deadline.
 * A name that gets none allows nothing, and a notice says so.
 */
void hosts_resolve(struct strlist *entries);
