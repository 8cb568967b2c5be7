/* How a file, a profile or the flags add to a policy, and the checks that settings share. */
#pragma once

#include "policy/policy.h"

struct policy_layer {
    struct policy *policy;
    const char *dir; /* where relative paths start; NULL for the current directory */
    const struct policy_owner *owner;
    unsigned number;
    bool is_profile;
};

MUST_CHECK int layer_apply(const struct policy_layer *layer, const struct setting *setting,
                           const char *value, struct error *error);
/* After the last layer: drops what the layers repeated. */
void policy_finish(struct policy *policy);

/* Adds a path as an absolute one, with "~" and a leading variable expanded. */
MUST_CHECK int layer_add_path(const struct policy_layer *layer, const char *typed, bool takes_globs,
                              struct strlist *list, struct error *error);
MUST_CHECK int check_name_glob(const char *glob, struct error *error);
