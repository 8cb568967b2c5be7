/*
 * All that a guard needs of its policy, as JSON, so that it can cross to the privileged helper and
 * then be pinned as the guard's record. Paths keep their bytes. Bound values are only hashes.
 */
#pragma once

#include "base/json.h"
#include "policy/policy.h"

struct spec {
    json_object *record;
    struct policy_tables tables;
};

#define AUTO_SPEC CLEANUP(spec_free)

/* `run` has the checkout around the current directory as its own; `attach`, those that it names. */
int spec_from_policy(const struct policy *policy, bool supervised, struct spec *spec,
                     struct error *error);
void spec_free(struct spec *spec);
void spec_protect_pid(const struct spec *spec, pid_t pid);

/* A name is [A-Za-z0-9][A-Za-z0-9_-]{0,63}. */
int spec_check_name(const char *name, struct error *error);

json_object *spec_rule(json_object *record, size_t number);
bool spec_rule_on(json_object *record, size_t number);

/* These treat an array of the record as a set of strings, and say whether it changed. */
bool spec_list_add(json_object *record, const char *key, const char *item);
bool spec_list_remove(json_object *record, const char *key, const char *item);
