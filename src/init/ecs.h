/* The containers of an Amazon ECS task definition. */
#pragma once

#include "init/manifest.h"
#include "init/service.h"

/* Knows a task definition, describe-task-definition's output, and a bare list of containers. */
bool ecs_recognize(const struct manifest *manifest);
void ecs_read(const struct manifest *manifest, struct services *services);
