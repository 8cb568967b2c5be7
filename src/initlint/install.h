/* What the commands of a RUN instruction do to the inits in a stage. */
#pragma once

#include "initlint/stage.h"

void install_run(struct build_stage *stage, const struct dockerfile_instruction *instruction);
