/* Removes from a store what has expired, and what no journal names. */
#pragma once

#include "subjects/work/store.h"

/*
 * A version that a job took from its owner stays until its run expires. The others, such as the
 * job's own, stay as far as the newest of them fit the tree's share. It does nothing while
 * another process uses the store, or if a journal cannot be read.
 */
void store_sweep(struct store *store);
/* Whether a day has passed since the last, or this process has added much. */
bool store_sweep_is_due(const struct store *store);
