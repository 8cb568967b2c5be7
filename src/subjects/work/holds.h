/* Tells the kernel which names are read-only, and which have a copy. */
#pragma once

#include "subjects/work/ledger.h"

/* `hold` is an enum lg_hold; 0 frees the item. */
void holds_set(struct ledger *ledger, struct item *item, unsigned hold);
/* Has the kernel report the job's next change to it. */
void holds_mark_kept(struct ledger *ledger, struct item *item);
/* Sends all that was set before the guard stood. */
MUST_CHECK int holds_send_all(struct ledger *ledger, struct error *error);
