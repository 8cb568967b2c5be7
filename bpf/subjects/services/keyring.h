/* The keyring rule: a job may read and sign with another's keyring or agent, but not change it. */
#pragma once

#include "subjects/services/bus_stream.h"

/* Whether the send completes a D-Bus call that may change a keyring. */
INLINE bool call_breaks_keyring(const struct lg_guard *guard, struct bus_scan *scan,
                                const struct bus_key *key, u64 message)
{
    return rule_on(guard, LG_RULE_KEYRING) && bus_find(scan, key, message, BUS_FIND_KEYRING);
}

/* Some tools save a key or a password whenever they have used it, and go on if they cannot. */
GLOBAL int keyring_weight(u32 guard)
{
    u64 program = name_hash(program_name(bpf_get_current_task()));

    return mark_get(guard, LG_MARK_KEYRING_SAVER, program) ? ACT_QUIET : ACT_FIRM;
}

/* By the hash of the request's name. Only a guard with the rule has these marks. */
INLINE bool request_breaks_keyring(u32 guard, u64 request)
{
    return mark_get(guard, LG_MARK_KEYRING_REQUEST, request) &&
           !mark_get(guard, LG_MARK_KEYRING_ALLOWED, request);
}
