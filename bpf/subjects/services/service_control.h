/* The service-control rule over D-Bus. Its commands are in the default profile. */
#pragma once

#include "subjects/services/bus_stream.h"

/* Whether the send completes a call that changes systemd or logind. */
INLINE bool breaks_service_control(const struct lg_guard *guard, struct bus_scan *scan,
                                   const struct bus_key *key, u64 message)
{
    return rule_on(guard, LG_RULE_SERVICE_CONTROL) && bus_find(scan, key, message, BUS_FIND_CHANGE);
}
