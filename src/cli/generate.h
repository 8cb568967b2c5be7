/* The parts of the man page and of the completions that come from the verbs' tables. */
#pragma once

void generate_man(void);
void generate_bash(void);
void generate_zsh(void);
