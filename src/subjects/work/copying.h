/* Makes what was last seen of a name safe: by a copy, or else by a hold. */
#pragma once

#include "subjects/work/ledger.h"

/* Sorts these items, which nobody has asked git about yet. */
void copying_sort(struct ledger *ledger, struct item *const *items, size_t count);
/*
 * `known` is a version of it that the store may have already, or NULL. The caller holds the
 * store's lock, and ends with copying_commit().
 */
void copying_keep(struct ledger *ledger, struct item *item, const struct version *known);
/* Writes the records of these items. If it cannot, their copies are of no use. */
void copying_commit(struct ledger *ledger, struct item *const *items, size_t count);
