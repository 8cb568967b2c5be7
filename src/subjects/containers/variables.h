/* The variables that lead a job's clients to its relay. */
#pragma once

#include "base/json.h"
#include "spec/spec.h"

char *variables_relay_url(const struct spec *spec);
/* Adds each as NAME=VALUE. */
void variables_list(const struct spec *spec, struct strlist *variables);

/*
 * A client may hand them on to a container, as GitHub's runner does, where their paths mean
 * nothing. `socket` is where that container has the relay's. `env` is Docker's list or Podman's
 * map.
 */
void variables_translate(const struct spec *spec, json_object *env, const char *socket);
