/* The keyring rule: a job may read and sign with another's keyring or agent, but not change it. */
#pragma once

#include "subjects/services/bus_stream.h"

/* Whether the send completes a D-Bus call that may change a keyring. */
INLINE bool call_breaks_keyring(const struct lg_guard *guard, struct bus_scan *scan,
                                const struct bus_key *key, u64 message)
{
    return rule_on(guard, LG_RULE_KEYRING) && bus_find(scan, key, message, BUS_FIND_KEYRING);
}

/* By the hash of the request's name. Only a guard with the rule has these marks. */
INLINE bool request_breaks_keyring(u32 guard, u64 request)
{
    return mark_get(guard, LG_MARK_KEYRING_REQUEST, request) &&
           !mark_get(guard, LG_MARK_KEYRING_ALLOWED, request);
}
