#pragma once

#include <stdio.h>

#include "cli/cli.h"

void help_overview(FILE *out);
void help_verb(FILE *out, const struct cli_verb *verb);
