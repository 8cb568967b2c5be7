/* The anchors of what the guards stand on: their pins, their logs and the policy files. */
#pragma once

#include "spec/anchoring.h"

/* A directory in which only our own verbs may change anything. */
void footing_add_own(struct anchoring *anchors, const char *directory);
/* A policy file that is in force. */
void footing_add_policy(struct anchoring *anchors, const char *file);
/* Each name that a later run in this directory would look at for a policy. */
void footing_add_policy_names(struct anchoring *anchors, const char *directory);
