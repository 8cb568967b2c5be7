/* Feeds what one send carries to the D-Bus reader, and keeps its place until the next send. */
#pragma once

#include "lib/bus_message.h"

struct bus_carry {
    struct bus_parser parser;
    u64 fingerprint; /* with `copy`: who wrote this, so that a later copy does not read it again */
    u64 copy;
};

/* Only a socket on which a message was ever split has an entry. */
MAP(bus_carries, BPF_MAP_TYPE_LRU_HASH, u64, struct bus_carry, 1024, 0);

struct send_cursor {
    struct user_reader reader;
    u64 left;     /* in this segment */
    u64 segments; /* the iovec array */
    u64 segments_left;
};

struct bus_scan {
    struct bus_carry carry;
    struct send_cursor cursor;
    u32 guard;
    u8 result;
    u8 lets_pass;
    u8 has_begun;
    u8 padding;
};

INLINE bool cursor_open(struct send_cursor *cursor, u64 message)
{
    u8 type = READ_AT(msghdr, message, msg_iter.iter_type);
    u64 data = FOLLOW(msghdr, message, msg_iter.ubuf);

    if (type == bpf_core_enum_value(enum iter_type, ITER_UBUF)) {
        cursor->reader.address = data + READ_AT(msghdr, message, msg_iter.iov_offset);
        cursor->left = READ_AT(msghdr, message, msg_iter.count);
        return true;
    }
    cursor->segments = data;
    cursor->segments_left = READ_AT(msghdr, message, msg_iter.nr_segs);
    return type == bpf_core_enum_value(enum iter_type, ITER_IOVEC);
}

/* A send that starts like a message is one, even if a short write has left us elsewhere. */
INLINE void bus_resynchronize(struct bus_scan *scan)
{
    u32 first = 0;

    if (scan->cursor.left >= sizeof(first))
        bpf_probe_read_user(&first, sizeof(first), (void *)scan->cursor.reader.address);
    if (starts_message(__builtin_bswap32(first)))
        scan->carry.parser.offset = scan->carry.parser.skip = 0;
}

GLOBAL int cursor_next_segment(struct send_cursor *cursor)
{
    if (!cursor || !cursor->segments_left)
        return false;
    cursor->reader.address = kernel_word(cursor->segments + offsetof(struct iovec, base));
    cursor->left = kernel_word(cursor->segments + offsetof(struct iovec, length));
    cursor->segments += sizeof(struct iovec);
    cursor->segments_left--;
    return true;
}

GLOBAL int bus_scan_advance(struct bus_scan *scan)
{
    if (!scan)
        return LOOP_STOP;

    struct send_cursor *cursor = &scan->cursor;
    struct bus_parser *parser = &scan->carry.parser;

    if (!cursor->left)
        return !cursor_next_segment(cursor);
    if (parser->skip) {
        u64 count = parser->skip < cursor->left ? parser->skip : cursor->left;

        parser->skip -= count;
        cursor->left -= count;
        cursor->reader.address += count;
        return LOOP_GO_ON;
    }

    int byte = user_byte(&cursor->reader);
    bool is_first = !scan->has_begun;

    scan->has_begun = true;
    cursor->left--;
    /* A connection opens with one NUL. */
    if (byte == 0 && is_first && parser->offset == 0)
        return LOOP_GO_ON;
    scan->result = byte < 0 ? BUS_FOREIGN : bus_read(parser, byte);
    if (scan->result == BUS_CALL && (scan->lets_pass || concerns_own_scope(parser, scan->guard))) {
        bus_skip_message(parser);
        scan->result = BUS_MORE;
    }
    return scan->result != BUS_MORE;
}

static long bus_scan_step(u32 index __attribute__((unused)), struct bus_scan *scan)
{
    return bus_scan_advance(scan) != 0;
}

struct bus_call {
    char member[BUS_TEXT_BYTES];
    char argument[BUS_TEXT_BYTES];
};

INLINE void bus_keep_place(u64 sock, struct bus_scan *scan)
{
    if (scan->result == BUS_FOREIGN)
        scan->carry.parser.offset = scan->carry.parser.skip = 0;
    scan->carry.fingerprint = syscall_fingerprint();
    scan->carry.copy = copy_number;
    bpf_map_update_elem(&bus_carries, &sock, &scan->carry, BPF_ANY);
}

/* A new socket may have the address of one that was closed in the middle of a message. */
INLINE void bus_forget(u64 sock)
{
    bpf_map_delete_elem(&bus_carries, &sock);
}

/*
 * Whether the send completes a call that changes systemd or logind. If so, fills `call` and keeps
 * the old place, so that a refused send is refused again. Without `call`, reads past such calls.
 */
GLOBAL int bus_read_send(u64 sock, u64 message, u32 guard, struct bus_call *call)
{
    struct bus_scan scan = {.guard = guard, .lets_pass = !call};
    struct bus_carry *carried = bpf_map_lookup_elem(&bus_carries, &sock);

    if (!cursor_open(&scan.cursor, message))
        return false;
    if (!scan.cursor.left)
        cursor_next_segment(&scan.cursor);
    if (carried) {
        if (carried->copy < copy_number && carried->fingerprint == syscall_fingerprint())
            return false;
        scan.carry = *carried;
        bus_resynchronize(&scan);
    }
    bpf_loop(LOOP_MAX, bus_scan_step, &scan, 0);
    if (scan.result == BUS_CALL && call) {
        bpf_probe_read_kernel(call, sizeof(*call), scan.carry.parser.member);
        return true;
    }
    if (carried ||
        (scan.result == BUS_MORE && (scan.carry.parser.offset || scan.carry.parser.skip)))
        bus_keep_place(sock, &scan);
    return false;
}
