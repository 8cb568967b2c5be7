/* The variables that Compose interpolates. */
#pragma once

#include "base/error.h"
#include "initlint/variables.h"

/* Sets those of the process and, below them, those of the .env file in `dir`, if it has one. */
MUST_CHECK int dotenv_load(const char *dir, struct variables *variables, struct error *error);
