/* The entries of connect.proxies. */
#pragma once

#include "policy/setting.h"

/* Adds a port, or that of the proxy that a variable names, if it is set. */
MUST_CHECK int proxies_add(const struct policy_layer *layer, const char *entry,
                           struct strlist *ports, struct error *error);
