/* Looks an endpoint up in a guard's connect.allow. */
#pragma once

#include "core/maps.h"
#include "lib/memory.h"
#include "subjects/network/abi.h"

#include "match/names.h"

struct range_search {
    const struct lg_endpoint *endpoint;
    u64 guard;
    u64 found;
};

/* Tries the next of the prefix lengths that the guard's ranges have. */
static long range_search_step(u32 index, struct range_search *search)
{
    const struct lg_endpoint *endpoint = search->endpoint;
    u32 prefix = mark_get(search->guard, LG_MARK_CONNECT_PREFIX, index);

    if (!prefix--)
        return LOOP_STOP;
    search->found |= mark_get(search->guard, LG_MARK_CONNECT_RANGE,
                              lg_range_hash(&endpoint->address, prefix, endpoint->port)) |
                     mark_get(search->guard, LG_MARK_CONNECT_RANGE,
                              lg_range_hash(&endpoint->address, prefix, 0));
    return search->found & LG_ADDRESS_ALLOWED;
}

/* Returns a set of enum lg_standing. */
GLOBAL int address_standing(u32 guard, const struct lg_endpoint *endpoint)
{
    if (!endpoint)
        return 0;

    struct range_search search = {endpoint, guard, unknown_zero()};

    slow_loop(LG_ADDRESS_BITS + 1, range_search_step, &search);
    return (int)search.found;
}

/* Returns a set of enum lg_port_use. */
INLINE u32 port_uses(u32 guard, u32 port)
{
    return mark_get(guard, LG_MARK_CONNECT_PORT, port);
}

/* `name` is the address of a socket's name in kernel memory. */
GLOBAL int socket_allowed(u32 guard, u64 name)
{
    return lg_name_is_listed(guard, names_table(guard, LG_TABLE_SOCKETS), name,
                             LG_SOCKET_PATH_BYTES);
}

/* A program goes by the name of its file, and by the one that it has in ps. */
GLOBAL int program_allowed(u32 guard, u64 task)
{
    return task && (mark_get(guard, LG_MARK_CONNECT_PROGRAM, name_hash(program_name(task))) ||
                    mark_get(guard, LG_MARK_CONNECT_PROGRAM,
                             name_hash(task + OFFSET_OF(task_struct, comm))));
}

INLINE u64 connect_setting(u32 guard, enum lg_connect_setting setting)
{
    return mark_get(guard, LG_MARK_CONNECT_SETTING, setting);
}
