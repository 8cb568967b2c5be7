/* Feeds what one send carries to the D-Bus reader, and keeps its place until the next send. */
#pragma once

#include "core/protected.h"
#include "core/scratch.h"
#include "lib/send.h"

#define lg_bus_role(hash) mark_get(0, LG_MARK_BUS_MEMBER, (hash))
#define lg_has_mark mark_get
#include "subjects/services/abi.h"
#include "subjects/services/bus_reader.h"

/* Each guard reads the stream for itself, since each has its own protected units. */
struct bus_key {
    u64 sock;
    u64 guard;
};

struct bus_place {
    struct bus_reader reader;
    u64 fingerprint; /* with `copy`: who wrote this, so that a later copy does not read it again */
    u64 copy;
};

/* Only a socket on which a message was ever split has an entry. */
MAP(bus_places, BPF_MAP_TYPE_LRU_HASH, struct bus_key, struct bus_place, 1024, 0);

/* The call at which a scan stops. */
enum bus_goal {
    BUS_FIND_NONE,
    BUS_FIND_CHANGE,
    BUS_FIND_PROTECTED,
    BUS_FIND_KEYRING,
};

struct bus_scan {
    struct bus_place place;
    struct send_cursor cursor;
    u8 goal;
    u8 result;
    u8 has_begun;
    u8 had_place;
    u8 is_foreign; /* and not merely unreadable */
};

/* Whether the call starts a scope, or manages one that this job started. */
INLINE bool concerns_own_scope(const struct bus_reader *reader)
{
    if (!bus_names_scope(reader))
        return false;
    if (reader->role == LG_BUS_STARTS_UNIT) {
        made_set(reader->table, MADE_UNIT, reader->hash, true);
        return true;
    }
    return reader->role & LG_BUS_MANAGES_UNIT && made_get(reader->table, MADE_UNIT, reader->hash);
}

INLINE bool is_goal(const struct bus_scan *scan)
{
    if (scan->result == BUS_KEYRING_CALL)
        return scan->goal == BUS_FIND_KEYRING;
    if (scan->goal == BUS_FIND_PROTECTED)
        return bus_harms_unit(&scan->place.reader);
    return !concerns_own_scope(&scan->place.reader) && scan->goal == BUS_FIND_CHANGE;
}

INLINE bool is_call(int result)
{
    return result == BUS_CALL || result == BUS_KEYRING_CALL;
}

static long bus_scan_step(u32 index __attribute__((unused)), struct bus_scan **context)
{
    struct bus_scan *scan = *context;
    struct bus_reader *reader = &scan->place.reader;

    if (bus_is_searching(reader)) {
        scan->result = bus_search(reader);
    } else {
        reader->skip -= send_skip(&scan->cursor, reader->skip);

        int byte = send_byte(&scan->cursor);
        bool is_first = !scan->has_begun;

        if (byte == SEND_END || byte == SEND_AGAIN)
            return byte == SEND_END;
        scan->has_begun = true;
        /* A connection opens with one NUL. */
        if (byte == 0 && is_first && reader->offset == 0)
            return LOOP_GO_ON;
        scan->result = byte < 0 ? BUS_FOREIGN : bus_read(reader, byte);
        scan->is_foreign = scan->result == BUS_FOREIGN && byte >= 0;
    }
    if (is_call(scan->result) && !is_goal(scan)) {
        bus_skip_message(reader);
        scan->result = BUS_MORE;
    }
    return scan->result != BUS_MORE;
}

/* Reads the send from the kept place, and returns whether it completes a call that is the goal. */
GLOBAL int bus_find(struct bus_scan *scan, const struct bus_key *wanted, u64 message, u32 goal)
{
    if (!scan || !wanted)
        return false;

    struct bus_key key = *wanted;
    struct bus_place *kept = bpf_map_lookup_elem(&bus_places, &key);
    struct bus_reader *reader = &scan->place.reader;

    scan->goal = goal;
    scan->result = BUS_MORE;
    scan->has_begun = scan->had_place = false;
    bus_reset(reader);
    if (kept && kept->copy < copy_number && kept->fingerprint == syscall_fingerprint())
        return false;
    send_open(&scan->cursor, message);
    if (kept) {
        scan->had_place = true;
        /* A send that starts like a message is one, even if a short write has left us elsewhere. */
        if (!bus_starts_message(send_peek(&scan->cursor)))
            *reader = kept->reader;
    }
    reader->table = key.guard;
    reader->units = protected_units(key.guard);
    bpf_loop(LOOP_MAX, bus_scan_step, &(struct bus_scan *){scan}, 0);
    if (scan->result == BUS_FOREIGN)
        bus_reset(reader);
    return is_call(scan->result);
}

/* After bus_find(): whether the next send must start from another place than this one did. */
INLINE bool bus_has_moved(const struct bus_scan *scan)
{
    return scan->had_place || scan->place.reader.offset || scan->place.reader.skip;
}

/* Only once no guard has refused the send, so that a refused send is refused again. */
GLOBAL int bus_keep_place(u32 guard, u64 sock, u64 message)
{
    struct bus_scan *scan = SCRATCH_CLAIM(struct bus_scan);
    struct bus_key key = {sock, guard};

    if (!scan)
        return 0;
    bus_find(scan, &key, message, BUS_FIND_NONE);
    scan->place.fingerprint = syscall_fingerprint();
    scan->place.copy = copy_number;
    if (bus_has_moved(scan))
        bpf_map_update_elem(&bus_places, &key, &scan->place, BPF_ANY);
    SCRATCH_RELEASE(scan);
    return 0;
}

/* A new socket may have the address of one that was closed in the middle of a message. */
INLINE void bus_forget(u32 guard, u64 sock)
{
    bpf_map_delete_elem(&bus_places, &(struct bus_key){sock, guard});
}
