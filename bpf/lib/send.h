/* Reads what one send carries from the sender's memory, in however many segments. */
#pragma once

#include "lib/memory.h"

enum {
    SEND_END = -1,
    SEND_AGAIN = -2, /* it has stepped to the next segment */
    SEND_UNREADABLE = -EFAULT,
};

struct send_cursor {
    struct user_reader reader;
    u64 left;     /* in this segment */
    u64 segments; /* the rest of the kernel's iovec array */
    u64 segments_left;
};

INLINE void send_next_segment(struct send_cursor *cursor)
{
    cursor->reader.address = kernel_word(cursor->segments + offsetof(struct iovec, base));
    cursor->left = kernel_word(cursor->segments + offsetof(struct iovec, length));
    cursor->segments += sizeof(struct iovec);
    cursor->segments_left--;
}

/* What is not in the sender's memory, as with sendfile(), reads as SEND_UNREADABLE. */
GLOBAL int send_open(struct send_cursor *cursor, u64 message)
{
    if (!cursor)
        return 0;

    u8 type = READ_AT(msghdr, message, msg_iter.iter_type);
    u64 data = FOLLOW(msghdr, message, msg_iter.ubuf);
    u64 offset = READ_AT(msghdr, message, msg_iter.iov_offset);

    *cursor = (struct send_cursor){.left = message ? READ_AT(msghdr, message, msg_iter.count) : 1};
    if (!message || !cursor->left)
        return 0;
    if (type == bpf_core_enum_value(enum iter_type, ITER_UBUF)) {
        cursor->reader.address = data + offset;
    } else if (type == bpf_core_enum_value(enum iter_type, ITER_IOVEC)) {
        cursor->segments = data;
        cursor->segments_left = READ_AT(msghdr, message, msg_iter.nr_segs);
        send_next_segment(cursor);
        cursor->reader.address += offset;
        cursor->left -= offset;
    }
    return 0;
}

/* The next byte, or a SEND_ value. */
GLOBAL int send_byte(struct send_cursor *cursor)
{
    if (!cursor || (!cursor->left && !cursor->segments_left))
        return SEND_END;
    if (!cursor->left) {
        send_next_segment(cursor);
        return SEND_AGAIN;
    }
    cursor->left--;
    return user_byte(&cursor->reader);
}

/* Skips up to `count` bytes of this segment, and returns how many. */
INLINE u64 send_skip(struct send_cursor *cursor, u64 count)
{
    count = count < cursor->left ? count : cursor->left;
    cursor->left -= count;
    cursor->reader.address += count;
    return count;
}

/* The next four bytes, the first highest. 0 if this segment has fewer. */
INLINE u32 send_peek(const struct send_cursor *cursor)
{
    u32 bytes = 0;

    if (cursor->left >= sizeof(bytes))
        bpf_probe_read_user(&bytes, sizeof(bytes), (void *)cursor->reader.address);
    return __builtin_bswap32(bytes);
}
