/*
 * Reads a D-Bus client's stream a byte at a time, so that it does not matter how messages are split
 * or batched, and finds the method calls that are meant for systemd, logind or a keyring. It
 * reads Varlink too, in which the first two take the same requests as JSON.
 *
 * The includer defines lg_bus_role(hash), which gives the enum lg_bus_member of a member's name,
 * and lg_has_mark(table, kind, hash).
 */
#pragma once

#include "event.h"
#include "match/names.h"

enum bus_result {
    BUS_MORE,
    BUS_FOREIGN,      /* not D-Bus, or we have lost our place */
    BUS_CALL,         /* a call that is not plainly harmless; all that decides it has been read */
    BUS_KEYRING_CALL, /* one that the guard does not allow */
    BUS_FIELD_READ,   /* only within this file */
};

enum bus_field {
    BUS_FIELD_PATH = 1,
    BUS_FIELD_MEMBER = 3,
    BUS_FIELD_DESTINATION = 6,
    BUS_FIELD_SIGNATURE = 8,
    /* Ours: the start of the body is read as further fields. */
    BUS_FIELD_ARRAY = 254,
    BUS_FIELD_ARGUMENT = 255,
};

enum bus_fact {
    BUS_BIG_ENDIAN = 1 << 0,
    BUS_IN_LINE = 1 << 1, /* of the authentication that precedes all messages */
    BUS_TO_MANAGER = 1 << 2,
    BUS_TO_OTHER = 1 << 3,
    BUS_MANAGER_PATH = 1 << 4,
    BUS_STRING_FIRST = 1 << 5,
    BUS_IS_CALL = 1 << 6,
    BUS_STRINGS_FIRST = 1 << 7, /* the body starts with an array of them */
    BUS_UNIT_PATH = 1 << 8,
    BUS_NAMES_PROTECTED = 1 << 9,
    BUS_IN_VARLINK = 1 << 10,
    BUS_IN_STRING = 1 << 11,
    BUS_IN_ESCAPE = 1 << 12,
    BUS_AT_METHOD = 1 << 13, /* the last string was the key "method" */
    BUS_TO_KEYRING = 1 << 14,
    BUS_KEYRING_ALLOWS = 1 << 15,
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
#define HASH_UNIT_PATH 0x1c630eca6b6feec8ULL    /* /org/freedesktop/systemd1/unit/ */

struct bus_reader {
    __u64 hash;   /* of the current field's text */
    __u64 recent; /* its last eight bytes, or the last bytes of a number; the newest is lowest */
    __u32 offset; /* in the message */
    __u32 skip;   /* bytes until the next message */
    __u32 body_length;
    __u32 fields_end;
    __u32 field_start;
    __u32 field_end;
    __u32 array_end; /* 0 if the first argument is no array */
    __u32 units;     /* the number of the table of protected units, or 0 */
    __u32 argument_length;
    lg_table table;
    __u32 unit_length;
    struct lg_name_search search; /* for `unit`, while it has a kind */
    __u16 facts;
    __u16 escape; /* in a unit's object path: 1, followed by the hexadecimal digits so far */
    __u8 field;
    __u8 type;
    __u8 role; /* enum lg_bus_member */
    char member[LG_BUS_TEXT_BYTES];
    char argument[LG_BUS_TEXT_BYTES];
    char unit[LG_UNIT_NAME_MAX + 1]; /* not terminated */
};

LG_INLINE __u32 bus_align8(__u32 offset)
{
    return (offset + 7) & ~7U;
}

LG_INLINE __u32 bus_number(const struct bus_reader *reader)
{
    return reader->facts & BUS_BIG_ENDIAN ? (__u32)reader->recent
                                          : __builtin_bswap32(reader->recent);
}

/* Byte order, type, flags and version, with the first byte highest. */
LG_INLINE bool bus_starts_message(__u32 bytes)
{
    __u8 order = bytes >> 24, type = bytes >> 16;

    return (order == 'l' || order == 'B') && type >= 1 && type <= 4 && (__u8)bytes == 1;
}

#define KEYWORD(a, b, c, d) ((__u32)(a) << 24 | (b) << 16 | (c) << 8 | (d))

LG_INLINE bool bus_starts_line(__u32 bytes)
{
    return bytes == KEYWORD('A', 'U', 'T', 'H') || bytes == KEYWORD('D', 'A', 'T', 'A') ||
           bytes == KEYWORD('N', 'E', 'G', 'O') || bytes == KEYWORD('B', 'E', 'G', 'I');
}

/* The next byte starts a message, or a line. */
LG_INLINE void bus_reset(struct bus_reader *reader)
{
    reader->offset = reader->skip = reader->search.kind = 0;
}

/* Leaves the rest of this message unread. */
LG_INLINE void bus_skip_message(struct bus_reader *reader)
{
    reader->skip = bus_align8(reader->fields_end) + reader->body_length - reader->offset;
    reader->offset = 0;
}

LG_FUNCTION int bus_read_fixed_header(struct bus_reader *reader, __u32 at, __u32 byte)
{
    if (!reader)
        return BUS_FOREIGN;
    if (at == 0) {
        reader->facts = byte == 'B' ? BUS_BIG_ENDIAN : 0;
        reader->role = 0;
        reader->array_end = 0;
        reader->member[0] = reader->argument[0] = '\0';
        if (byte == '{') {
            reader->facts = BUS_IN_VARLINK;
            return BUS_MORE;
        }
        return byte == 'l' || byte == 'B' || byte == 'A' || byte == 'D' || byte == 'N'
                   ? BUS_MORE
                   : BUS_FOREIGN;
    }
    if (at == 3) {
        if (bus_starts_line(reader->recent))
            reader->facts = BUS_IN_LINE;
        else if (!bus_starts_message(reader->recent))
            return BUS_FOREIGN;
        else if ((__u8)(reader->recent >> 16) == BUS_METHOD_CALL)
            reader->facts |= BUS_IS_CALL;
    }
    if (at == 7)
        reader->body_length = bus_number(reader);
    if (at == BUS_FIXED_HEADER - 1) {
        reader->fields_end = BUS_FIXED_HEADER + bus_number(reader);
        reader->field_start = BUS_FIXED_HEADER;
        if (!(reader->facts & BUS_IS_CALL) || reader->fields_end == BUS_FIXED_HEADER)
            bus_skip_message(reader);
    }
    return BUS_MORE;
}

LG_INLINE void bus_keep_text(char *text, __u64 index, __u8 byte)
{
    LG_HIDE(index);
    if (index < LG_BUS_TEXT_BYTES - 1) {
        text[index] = (char)byte;
        text[index + 1] = '\0';
    }
}

/* The argument, or the end of an object path, may be the name of a unit. */
LG_INLINE void bus_begin_name(struct bus_reader *reader)
{
    reader->unit_length = reader->argument_length = 0;
    reader->argument[0] = '\0';
    reader->escape = 0;
}

LG_INLINE void bus_read_name(struct bus_reader *reader, __u8 byte)
{
    bus_keep_text(reader->argument, reader->argument_length, byte);
    reader->argument_length += reader->argument_length < LG_BUS_TEXT_BYTES;

    __u64 index = reader->unit_length;

    LG_HIDE(index);
    if (index < sizeof(reader->unit))
        reader->unit[index++] = (char)byte;
    /* A unit file may be named by its path. */
    reader->unit_length = byte == '/' ? 0 : index;
}

LG_INLINE void bus_end_name(struct bus_reader *reader)
{
    reader->search = (struct lg_name_search){.name = lg_address_of(reader->unit),
                                             .table = reader->table,
                                             .kind = reader->units,
                                             .length = reader->unit_length};
}

/* In an object path, "_2e" stands for ".". Returns 0 within such an escape. */
LG_INLINE __u8 bus_unescape(struct bus_reader *reader, __u8 byte)
{
    if (!reader->escape) {
        reader->escape = byte == '_';
        return reader->escape ? 0 : byte;
    }
    reader->escape = reader->escape << 4 | ((byte & 15) + (byte > '9' ? 9 : 0)) % 16;
    if (reader->escape < 0x100)
        return 0;
    byte = (__u8)reader->escape;
    reader->escape = 0;
    return byte;
}

/* For the path so far. A keyring has all objects below its own. */
LG_INLINE void bus_note_object(struct bus_reader *reader)
{
    if (lg_has_mark(reader->table, LG_MARK_KEYRING_OBJECT, reader->hash))
        reader->facts |= BUS_TO_KEYRING;
}

LG_INLINE void bus_read_text(struct bus_reader *reader, __u32 index, __u8 byte)
{
    if (reader->field == BUS_FIELD_PATH && byte == '/')
        bus_note_object(reader);
    reader->hash = lg_text_step(reader->hash, byte);
    if (reader->field == BUS_FIELD_MEMBER)
        bus_keep_text(reader->member, index, byte);
    /* A unique name, which starts with a colon, could be anyone's. */
    if (reader->field == BUS_FIELD_DESTINATION && index == 0 && byte != ':')
        reader->facts |= BUS_TO_OTHER;
    if (reader->field == BUS_FIELD_PATH && reader->facts & BUS_UNIT_PATH) {
        byte = bus_unescape(reader, byte);
    } else if (reader->field != BUS_FIELD_ARGUMENT) {
        byte = 0;
        if (reader->field == BUS_FIELD_PATH && reader->hash == HASH_UNIT_PATH) {
            reader->facts |= BUS_UNIT_PATH;
            bus_begin_name(reader);
        }
        if (reader->field == BUS_FIELD_PATH &&
            (reader->hash == HASH_SYSTEMD_PATH || reader->hash == HASH_LOGIND_PATH))
            reader->facts |= BUS_MANAGER_PATH;
    }
    if (byte)
        bus_read_name(reader, byte);
}

/* Takes the value at `start` for a field, as if a code and a signature stood before it. */
LG_INLINE int bus_expect(struct bus_reader *reader, enum bus_field field, __u32 start)
{
    reader->field = field;
    reader->type = field == BUS_FIELD_ARRAY ? 'u' : 's';
    reader->field_start = start - 4;
    if (field == BUS_FIELD_ARGUMENT)
        bus_begin_name(reader);
    return BUS_MORE;
}

LG_INLINE int bus_end_header(struct bus_reader *reader)
{
    bool to_manager = reader->facts & BUS_TO_MANAGER ||
                      (reader->facts & (BUS_MANAGER_PATH | BUS_TO_OTHER)) == BUS_MANAGER_PATH;

    if (!to_manager && (reader->facts & (BUS_TO_KEYRING | BUS_KEYRING_ALLOWS)) == BUS_TO_KEYRING)
        return BUS_KEYRING_CALL;
    if (!to_manager || reader->role & LG_BUS_HARMLESS) {
        bus_skip_message(reader);
        return BUS_MORE;
    }
    if (reader->facts & BUS_NAMES_PROTECTED)
        return BUS_CALL;
    if (reader->facts & BUS_STRING_FIRST)
        return bus_expect(reader, BUS_FIELD_ARGUMENT, bus_align8(reader->offset));
    if (reader->facts & BUS_STRINGS_FIRST && reader->units)
        return bus_expect(reader, BUS_FIELD_ARRAY, bus_align8(reader->offset));
    return BUS_CALL;
}

/* At the field's last byte, once it is known whether it names a protected unit. */
LG_FUNCTION int bus_end_field(struct bus_reader *reader)
{
    if (!reader)
        return BUS_FOREIGN;
    if (reader->field == BUS_FIELD_PATH)
        bus_note_object(reader);
    if (reader->field == BUS_FIELD_ARRAY)
        reader->array_end = reader->offset + bus_number(reader);
    if (reader->field >= BUS_FIELD_ARRAY)
        return reader->offset >= reader->array_end || reader->facts & BUS_NAMES_PROTECTED
                   ? BUS_CALL
                   : bus_expect(reader, BUS_FIELD_ARGUMENT, (reader->offset + 3) & ~3U);
    if (reader->field == BUS_FIELD_MEMBER) {
        reader->role = lg_bus_role(reader->hash);
        if (lg_has_mark(reader->table, LG_MARK_KEYRING_ALLOWED, reader->hash))
            reader->facts |= BUS_KEYRING_ALLOWS;
    }
    if (reader->field == BUS_FIELD_DESTINATION &&
        (reader->hash == HASH_SYSTEMD_NAME || reader->hash == HASH_LOGIND_NAME))
        reader->facts |= BUS_TO_MANAGER;
    reader->field_start = bus_align8(reader->offset);
    return reader->offset < reader->fields_end ? BUS_MORE : bus_end_header(reader);
}

/* A field is a code, a signature of one type, and a number, a signature or a string. */
LG_FUNCTION int bus_read_field(struct bus_reader *reader, __u32 at, __u32 byte)
{
    if (!reader)
        return BUS_FOREIGN;

    __u32 position = at - reader->field_start;

    if (at < reader->field_start)
        return BUS_MORE;
    if (position < 4) {
        if (at < reader->fields_end && position == 0)
            reader->field = byte < BUS_FIELD_ARRAY ? byte : 0;
        if (at < reader->fields_end && position == 2)
            reader->type = byte;
        return BUS_MORE;
    }
    if (position == 4) {
        reader->hash = LG_TEXT_SEED;
        reader->field_end = reader->field_start + (reader->type == 'g' ? 6 + byte : 8);
    }
    if (reader->type == 'g') {
        if (reader->field == BUS_FIELD_SIGNATURE && position == 5 && byte == 's')
            reader->facts |= BUS_STRING_FIRST;
        if (reader->field == BUS_FIELD_SIGNATURE && position == 6 &&
            (__u16)reader->recent == KEYWORD(0, 0, 'a', 's'))
            reader->facts |= BUS_STRINGS_FIRST;
    } else if (reader->type == 's' || reader->type == 'o') {
        if (position == BUS_TEXT_START - 1)
            reader->field_end += bus_number(reader) + 1;
        if (position >= BUS_TEXT_START && byte)
            bus_read_text(reader, position - BUS_TEXT_START, byte);
    } else if (reader->type != 'u') {
        return BUS_FOREIGN;
    }
    return reader->offset == reader->field_end ? BUS_FIELD_READ : BUS_MORE;
}

LG_INLINE void varlink_end_string(struct bus_reader *reader)
{
    bool is_key =
        reader->recent == ((__u64)KEYWORD('"', 'm', 'e', 't') << 32 | KEYWORD('h', 'o', 'd', '"'));

    if (reader->facts & BUS_MANAGER_PATH && !(lg_bus_role(reader->hash) & LG_BUS_HARMLESS))
        reader->facts |= BUS_TO_MANAGER;
    if (!(reader->facts & BUS_NAMES_PROTECTED) && reader->units)
        bus_end_name(reader);
    reader->facts &= ~(BUS_IN_STRING | BUS_AT_METHOD | BUS_MANAGER_PATH);
    if (is_key && !(reader->facts & BUS_TO_MANAGER))
        reader->facts |= BUS_AT_METHOD;
}

LG_INLINE void varlink_read_string(struct bus_reader *reader, __u8 byte)
{
    if (reader->facts & BUS_AT_METHOD) {
        reader->hash = lg_text_step(reader->hash, byte);
        bus_keep_text(reader->member, reader->offset - reader->field_start - 1, byte);
        if (byte == '.' && lg_bus_role(reader->hash) & LG_BUS_MANAGER_INTERFACE)
            reader->facts |= BUS_MANAGER_PATH;
    } else if (reader->units && !(reader->facts & BUS_NAMES_PROTECTED)) {
        bus_read_name(reader, byte);
    }
}

/* A message is a JSON object and a NUL. Only its strings matter: the method, and any unit. */
LG_FUNCTION int varlink_read(struct bus_reader *reader, __u32 byte)
{
    if (!reader)
        return BUS_FOREIGN;
    if (!byte) {
        if (!(reader->facts & BUS_NAMES_PROTECTED))
            reader->argument[0] = '\0';
        reader->field = reader->fields_end = 0;
        reader->body_length = reader->offset;
        if (reader->facts & BUS_TO_MANAGER)
            return BUS_CALL;
        bus_skip_message(reader);
    } else if (!(reader->facts & BUS_IN_STRING)) {
        if (byte != '"')
            return BUS_MORE;
        reader->facts |= BUS_IN_STRING;
        reader->hash = LG_TEXT_SEED;
        reader->field_start = reader->offset;
        if (!(reader->facts & BUS_NAMES_PROTECTED))
            bus_begin_name(reader);
    } else if (reader->facts & BUS_IN_ESCAPE || (byte != '"' && byte != '\\')) {
        reader->facts &= ~BUS_IN_ESCAPE;
        varlink_read_string(reader, byte);
    } else if (byte == '"') {
        varlink_end_string(reader);
    } else {
        reader->facts |= BUS_IN_ESCAPE;
    }
    return BUS_MORE;
}

/* While this holds, the caller gives no byte, but calls bus_search(). */
LG_INLINE bool bus_is_searching(const struct bus_reader *reader)
{
    return reader->search.kind != 0;
}

LG_INLINE int bus_after_name(struct bus_reader *reader, bool is_protected)
{
    reader->search.kind = 0;
    if (is_protected)
        reader->facts |= BUS_NAMES_PROTECTED;
    else if (reader->field == BUS_FIELD_PATH || reader->array_end)
        reader->argument[0] = '\0'; /* an array may hold the values of variables */
    return reader->facts & BUS_IN_VARLINK ? BUS_MORE : bus_end_field(reader);
}

LG_INLINE int bus_search(struct bus_reader *reader)
{
    return lg_name_search_advance(&reader->search)
               ? bus_after_name(reader, reader->search.is_listed)
               : BUS_MORE;
}

/* The caller passes over `skip` bytes first. After a call, bus_skip_message() reads on. */
LG_INLINE int bus_read(struct bus_reader *reader, __u32 byte)
{
    __u32 at = reader->offset++;

    reader->recent = reader->recent << 8 | (__u8)byte;
    if (at > 0 && reader->facts & BUS_IN_LINE) {
        if (byte == '\n')
            reader->offset = 0;
        return at < BUS_LINE_MAX ? BUS_MORE : BUS_FOREIGN;
    }
    if (at > 0 && reader->facts & BUS_IN_VARLINK)
        return varlink_read(reader, byte);
    if (at < BUS_FIXED_HEADER)
        return bus_read_fixed_header(reader, at, byte);

    int result = bus_read_field(reader, at, byte);

    if (result != BUS_FIELD_READ)
        return result;
    if (reader->field != BUS_FIELD_ARGUMENT &&
        !(reader->field == BUS_FIELD_PATH && reader->facts & BUS_UNIT_PATH))
        return bus_end_field(reader);
    if (!reader->units)
        return bus_after_name(reader, false);
    bus_end_name(reader);
    return BUS_MORE;
}

/* After BUS_CALL: whether the first argument, whose hash is `hash`, is the name of a scope. */
LG_INLINE bool bus_names_scope(const struct bus_reader *reader)
{
    return reader->field == BUS_FIELD_ARGUMENT && !reader->array_end &&
           reader->recent << 8 ==
               ((__u64)KEYWORD('.', 's', 'c', 'o') << 32 | KEYWORD('p', 'e', 0, 0));
}

/* After BUS_CALL: whether it stops or changes a protected unit, which `argument` then names. */
LG_INLINE bool bus_harms_unit(const struct bus_reader *reader)
{
    return reader->facts & BUS_NAMES_PROTECTED &&
           !(reader->role & (LG_BUS_SPARES_UNIT | LG_BUS_STARTS_UNIT));
}
