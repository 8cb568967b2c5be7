#pragma once

#include <stdio.h>

#include "cli/cli.h"

void help_overview(FILE *out);
void help_verb(const struct cli_verb *verb);
