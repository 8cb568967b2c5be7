/* The names of hosts among the entries of connect.allow. */
#pragma once

#include "base/strlist.h"
#include "subjects/network/detour.h"

/* Adds an entry for each address that one of the names has now. It waits 2 s at most. */
void hosts_resolve(const struct strlist *entries, struct strlist *addresses);

/* The rest is for the relay. `host` is a name in lower case, or an address. */
bool hosts_allow_name(const struct strlist *entries, const char *host, uint16_t port);
bool hosts_has_address(const char *name, const struct lg_endpoint *endpoint);
/* Whether a name that is allowed on the endpoint's port has its address now. */
bool hosts_lead_to(const struct strlist *entries, const struct lg_endpoint *endpoint);
/* To the detour's port, at the name's first other address that answers. A socket, or less than 0.
 */
int hosts_connect(const char *name, const struct detour *detour);
