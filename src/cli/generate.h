/* The parts of the man page and of the completions that come from the verbs' tables. */
#pragma once

#include <stdio.h>

void generate_man(FILE *out);
void generate_bash(FILE *out);
void generate_zsh(FILE *out);
