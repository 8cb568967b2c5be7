/* Folds the refused writes of a run into the fewest entries of write.allow. */
#pragma once

#include "events/lessons.h"

bool files_learn(struct lessons *lessons, json_object *event, const char *who);
void files_finish_lessons(struct lessons *lessons);
