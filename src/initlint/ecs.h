/* The containers of an Amazon ECS task definition. */
#pragma once

#include "initlint/manifest.h"
#include "initlint/service.h"

/* Knows a task definition, describe-task-definition's output, and a bare list of containers. */
bool ecs_recognize(const struct document *manifest);
void ecs_read(const struct document *manifest, struct services *services);
