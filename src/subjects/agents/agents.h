/* Coding agents: which command is one, where it keeps its state, and how it hears of a denial. */
#pragma once

#include "subjects/agents/answer.h"
#include "subjects/agents/settings.h"
#include "subjects/subject.h"

extern const struct subject agents_subject;

/* The words to execute: the command, with those arguments that give an agent its hook. */
void agents_command(const struct spec *spec, char **argv, struct strlist *words);
