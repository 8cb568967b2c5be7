/* What the kernel and the loader share about services. */
#pragma once

#include "subjects/table.h"

enum lg_services_mark_kind {
    LG_MARK_BUS_MEMBER = LG_MARKS_OF_SERVICES, /* guard 0; text -> enum lg_bus_member */
    LG_MARK_DEPUTY_PROGRAM,                    /* name */
    LG_MARK_DEPUTY_ADDRESS,                    /* name of an abstract socket */
    LG_MARK_KEYRING_OBJECT,                    /* text of a D-Bus object's path */
    LG_MARK_KEYRING_REQUEST,                   /* text of a request that changes an agent */
    LG_MARK_KEYRING_SAVER,                     /* name of a program */
    LG_MARK_KEYRING_ALLOWED,                   /* text of a method or a request */
};

/* What a member of systemd or logind does. Without any of these, it may change anything. */
enum lg_bus_member {
    LG_BUS_HARMLESS = 1 << 0,
    LG_BUS_STARTS_UNIT = 1 << 1,       /* harmless for a scope */
    LG_BUS_MANAGES_UNIT = 1 << 2,      /* harmless for a scope that the job started */
    LG_BUS_SPARES_UNIT = 1 << 3,       /* leaves a unit that runs as it is */
    LG_BUS_MANAGER_INTERFACE = 1 << 4, /* no member, but the start of their Varlink methods */
};
