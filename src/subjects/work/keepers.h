/* Starts a keeper for each of a guard's trees, and asks them. */
#pragma once

#include "base/json.h"
#include "subjects/work/keeper.h"

/* The functions of struct subject. */
MUST_CHECK int keepers_start(struct spec *spec, const struct user *user, int *gate,
                             struct strlist *variables, struct error *error);
MUST_CHECK int keepers_begin(const struct spec *spec, struct error *error);
MUST_CHECK int keepers_add(const struct spec *spec, struct error *error);
MUST_CHECK int keepers_sum_up(const struct spec *spec, json_object *changes, struct error *error);
/* One that is not there shows in the summing up. */
void keepers_catch_up(const struct spec *spec);
