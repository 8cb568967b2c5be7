/* The words for what a job did to someone's work, and what `learn` makes of them. */
#pragma once

#include "events/denial.h"
#include "events/lessons.h"

void work_advise(const struct denial *denial);
bool work_learn(struct lessons *lessons, json_object *event, const char *who);
/* Turns a keeper's reply into the `changes` of a summary. */
void work_word_changes(const struct strlist *lines, json_object *changes);
