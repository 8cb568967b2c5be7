/* The anchors of checkouts. */
#pragma once

#include "spec/anchors.h"

extern const struct place_kind checkout_place, own_checkout_place;
/* The directory that the guard starts in. Its checkout, if it has one, is the job's own. */
extern const struct place_kind checkout_start_place;
