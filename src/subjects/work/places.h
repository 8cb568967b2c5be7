/* The anchors of the trees that hold someone's work, and of the store of its copies. */
#pragma once

#include "spec/anchors.h"

extern const struct place_kind work_place, store_place;
/* The directory that the guard starts in, after the other subjects have found its tree. */
extern const struct place_kind work_start_place;

void work_queue_places(struct spec *spec);
