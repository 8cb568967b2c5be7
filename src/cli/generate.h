/* The parts of the man page and of the completions that come from the verbs' tables. */
#pragma once

void generate_man(void);
void generate_bash(void);
void generate_zsh(void);

/* The policy's keys, as members of a JSON schema's "properties". */
void generate_schema(void);
