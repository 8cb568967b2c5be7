/*
 * Reads a D-Bus client's stream a byte at a time, so that it does not matter how messages are split
 * or batched, and finds the method calls that are meant for systemd or logind.
 */
#pragma once

#include "state/emit.h"

enum bus_result {
    BUS_MORE,
    BUS_FOREIGN, /* not D-Bus, or we have lost our place */
    BUS_CALL,    /* a call that is not plainly harmless; all that decides it has been read */
};

enum bus_field {
    BUS_FIELD_PATH = 1,
    BUS_FIELD_MEMBER = 3,
    BUS_FIELD_DESTINATION = 6,
    BUS_FIELD_SIGNATURE = 8,
    BUS_FIELD_ARGUMENT = 255, /* ours: the string that starts the body */
};

enum bus_fact {
    BUS_BIG_ENDIAN = 1 << 0,
    BUS_IN_LINE = 1 << 1, /* of the authentication that precedes all messages */
    BUS_TO_MANAGER = 1 << 2,
    BUS_TO_OTHER = 1 << 3,
    BUS_MANAGER_PATH = 1 << 4,
    BUS_STRING_FIRST = 1 << 5,
    BUS_IS_CALL = 1 << 6,
};

enum {
    BUS_FIXED_HEADER = 16,
    BUS_METHOD_CALL = 1,
    BUS_LINE_MAX = 1024,
    BUS_TEXT_START = 8, /* within a field: code, signature (3), length (4) */
};

/* FNV-1a of the two managers' bus names, and of the start of their object paths. */
#define HASH_SYSTEMD_NAME 0x667f1a296429d4bbULL /* org.freedesktop.systemd1 */
#define HASH_LOGIND_NAME 0x40c2038e601590d9ULL  /* org.freedesktop.login1 */
#define HASH_SYSTEMD_PATH 0x18ad360edd54af98ULL /* /org/freedesktop/systemd1 */
#define HASH_LOGIND_PATH 0x69b61041a3168356ULL  /* /org/freedesktop/login1 */

struct bus_parser {
    u64 hash;   /* of the current field's text */
    u64 recent; /* its last eight bytes, or the last bytes of a number; the newest is lowest */
    u32 offset; /* in the message */
    u32 skip;   /* bytes until the next message */
    u32 body_length;
    u32 fields_end;
    u32 field_start;
    u32 field_end;
    u8 field;
    u8 type;
    u8 facts;
    u8 member_role; /* enum lg_bus_member */
    u32 padding;
    char member[BUS_TEXT_BYTES];
    char argument[BUS_TEXT_BYTES];
};

INLINE u32 align8(u32 offset)
{
    return (offset + 7) & ~7U;
}

INLINE u32 bus_number(const struct bus_parser *parser)
{
    return parser->facts & BUS_BIG_ENDIAN ? (u32)parser->recent : __builtin_bswap32(parser->recent);
}

/* Byte order, type, flags and version, with the first byte highest. */
INLINE bool starts_message(u32 bytes)
{
    u8 order = bytes >> 24, type = bytes >> 16;

    return (order == 'l' || order == 'B') && type >= 1 && type <= 4 && (u8)bytes == 1;
}

#define KEYWORD(a, b, c, d) ((u32)WORD(d, c, b, a, 0, 0, 0, 0))

INLINE bool starts_line(u32 bytes)
{
    return bytes == KEYWORD('A', 'U', 'T', 'H') || bytes == KEYWORD('D', 'A', 'T', 'A') ||
           bytes == KEYWORD('N', 'E', 'G', 'O') || bytes == KEYWORD('B', 'E', 'G', 'I');
}

/* Leaves the rest of this message unread. */
INLINE void bus_skip_message(struct bus_parser *parser)
{
    parser->skip = align8(parser->fields_end) + parser->body_length - parser->offset;
    parser->offset = 0;
}

GLOBAL int bus_read_fixed_header(struct bus_parser *parser, u32 at, u32 byte)
{
    if (!parser)
        return BUS_FOREIGN;
    if (at == 0) {
        parser->facts = byte == 'B' ? BUS_BIG_ENDIAN : 0;
        parser->member_role = LG_BUS_CHANGES;
        parser->member[0] = parser->argument[0] = '\0';
        return byte == 'l' || byte == 'B' || byte == 'A' || byte == 'D' || byte == 'N'
                   ? BUS_MORE
                   : BUS_FOREIGN;
    }
    if (at == 3) {
        if (starts_line(parser->recent))
            parser->facts = BUS_IN_LINE;
        else if (!starts_message(parser->recent))
            return BUS_FOREIGN;
        else if ((u8)(parser->recent >> 16) == BUS_METHOD_CALL)
            parser->facts |= BUS_IS_CALL;
    }
    if (at == 7)
        parser->body_length = bus_number(parser);
    if (at == BUS_FIXED_HEADER - 1) {
        parser->fields_end = BUS_FIXED_HEADER + bus_number(parser);
        parser->field_start = BUS_FIXED_HEADER;
        if (!(parser->facts & BUS_IS_CALL) || parser->fields_end == BUS_FIXED_HEADER)
            bus_skip_message(parser);
    }
    return BUS_MORE;
}

GLOBAL int bus_read_text(struct bus_parser *parser, u64 index, u32 byte)
{
    if (!parser)
        return 0;
    parser->hash = lg_text_step(parser->hash, byte);
    if (parser->field == BUS_FIELD_PATH &&
        (parser->hash == HASH_SYSTEMD_PATH || parser->hash == HASH_LOGIND_PATH))
        parser->facts |= BUS_MANAGER_PATH;
    /* A unique name, which starts with a colon, could be anyone's. */
    if (parser->field == BUS_FIELD_DESTINATION && index == 0 && byte != ':')
        parser->facts |= BUS_TO_OTHER;
    if (index < BUS_TEXT_BYTES - 1 &&
        (parser->field == BUS_FIELD_MEMBER || parser->field == BUS_FIELD_ARGUMENT)) {
        char *text = parser->field == BUS_FIELD_MEMBER ? parser->member : parser->argument;

        text[index] = (char)byte;
        text[index + 1] = '\0';
    }
    return 0;
}

/* At the field's last byte. */
INLINE int bus_end_field(struct bus_parser *parser)
{
    if (parser->field == BUS_FIELD_ARGUMENT)
        return BUS_CALL;
    if (parser->field == BUS_FIELD_MEMBER)
        parser->member_role = mark_get(0, LG_MARK_BUS_MEMBER, parser->hash);
    if (parser->field == BUS_FIELD_DESTINATION &&
        (parser->hash == HASH_SYSTEMD_NAME || parser->hash == HASH_LOGIND_NAME))
        parser->facts |= BUS_TO_MANAGER;
    parser->field_start = align8(parser->offset);
    if (parser->offset < parser->fields_end)
        return BUS_MORE;

    bool to_manager = parser->facts & BUS_TO_MANAGER ||
                      (parser->facts & (BUS_MANAGER_PATH | BUS_TO_OTHER)) == BUS_MANAGER_PATH;

    if (!to_manager || parser->member_role == LG_BUS_HARMLESS) {
        bus_skip_message(parser);
        return BUS_MORE;
    }
    if (!(parser->facts & BUS_STRING_FIRST))
        return BUS_CALL;
    /* Read the first argument as one more field, whose length is the first word of the body. */
    parser->field = BUS_FIELD_ARGUMENT;
    parser->type = 's';
    parser->field_start -= 4;
    return BUS_MORE;
}

/* A field is a code, a signature of one type, and a number, a signature or a string. */
GLOBAL int bus_read_field(struct bus_parser *parser, u32 at, u32 byte)
{
    if (!parser)
        return BUS_FOREIGN;

    u32 position = at - parser->field_start;

    if (at < parser->field_start)
        return BUS_MORE;
    if (position < 4) {
        if (at < parser->fields_end && position == 0)
            parser->field = byte;
        if (at < parser->fields_end && position == 2)
            parser->type = byte;
        return BUS_MORE;
    }
    if (position == 4) {
        parser->hash = LG_TEXT_SEED;
        parser->field_end = parser->field_start + (parser->type == 'g' ? 6 + byte : 8);
    }
    if (parser->type == 'g') {
        if (parser->field == BUS_FIELD_SIGNATURE && position == 5 && byte == 's')
            parser->facts |= BUS_STRING_FIRST;
    } else if (parser->type == 's' || parser->type == 'o') {
        if (position == BUS_TEXT_START - 1)
            parser->field_end += bus_number(parser) + 1;
        if (position >= BUS_TEXT_START && byte)
            bus_read_text(parser, position - BUS_TEXT_START, byte);
    } else if (parser->type != 'u') {
        return BUS_FOREIGN;
    }
    return parser->offset == parser->field_end ? bus_end_field(parser) : BUS_MORE;
}

INLINE int bus_read(struct bus_parser *parser, u32 byte)
{
    u32 at = parser->offset++;

    parser->recent = parser->recent << 8 | (u8)byte;
    if (at > 0 && parser->facts & BUS_IN_LINE) {
        if (byte == '\n')
            parser->offset = 0;
        return at < BUS_LINE_MAX ? BUS_MORE : BUS_FOREIGN;
    }
    if (at < BUS_FIXED_HEADER)
        return bus_read_fixed_header(parser, at, byte);
    return bus_read_field(parser, at, byte);
}

/* After BUS_CALL: whether the call starts a scope, or manages one that this job started. */
INLINE bool concerns_own_scope(const struct bus_parser *parser, u32 guard)
{
    if (parser->field != BUS_FIELD_ARGUMENT ||
        parser->recent << 8 != WORD(0, 0, 'e', 'p', 'o', 'c', 's', '.'))
        return false;
    if (parser->member_role == LG_BUS_STARTS_UNIT) {
        made_set(guard, MADE_UNIT, parser->hash, true);
        return true;
    }
    return parser->member_role == LG_BUS_MANAGES_UNIT && made_get(guard, MADE_UNIT, parser->hash);
}
