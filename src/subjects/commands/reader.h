/* Reads the `commands` and `interpreters` of a policy file. */
#pragma once

#include "policy/layer.h"
#include "policy/reader.h"

int commands_read_rules(const struct reader *reader, const struct policy_layer *layer,
                        const struct field *field);
int commands_read_interpreters(const struct reader *reader, const struct policy_layer *layer,
                               const struct field *field);
/* The same for the patterns that give a process its roles. */
int commands_read_fetchers(const struct reader *reader, const struct policy_layer *layer,
                           const struct field *field);
int commands_read_tests(const struct reader *reader, const struct policy_layer *layer,
                        const struct field *field);
