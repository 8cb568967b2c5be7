/* Sorted lists of paths, as git names them. */
#pragma once

#include "base/strlist.h"

bool paths_have(const struct strlist *sorted, const char *path);
/* Adds each path of `work` that is one of `written`, or lies above or below one. Sorts both. */
void paths_add_collisions(struct strlist *work, struct strlist *written, struct strlist *hit);
