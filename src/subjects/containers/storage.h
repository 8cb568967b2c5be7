/* Judges what a request would mount, in each form that Docker's API and Podman's have for that. */
#pragma once

#include "subjects/containers/call.h"

/* Fills the call's volumes and new_volumes, and puts the relay's socket in place of the engine's.
 */
void storage_judge_container(struct call *call, json_object *config);
void storage_judge_volume(struct call *call);
/* Podman mounts paths for the steps of a build. */
void storage_judge_build(struct call *call);
