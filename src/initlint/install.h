/* What the commands of a RUN instruction do to the inits in a stage. */
#pragma once

#include "initlint/inventory.h"
#include "initlint/variables.h"

struct install_site {
    struct inventory *inventory;
    const struct variables *variables;
    const char *workdir;
};

void install_run_script(const struct install_site *site, const char *script);
void install_run_argv(const struct install_site *site, const struct strlist *argv);
