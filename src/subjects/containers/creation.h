/* Labels what the job creates, and judges what a new container or volume could write to. */
#pragma once

#include "subjects/containers/call.h"

void creation_of_network(struct call *call);
void creation_of_volume(struct call *call);
/* In Docker's form or libpod's. */
void creation_of_container(struct call *call);
/* Once the call has its container: takes note of the anonymous volumes that came with it. */
void creation_note_volumes(struct call *call);
