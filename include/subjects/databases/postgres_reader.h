/*
 * Follows what a client sends to PostgreSQL, a byte at a time: "Frontend/Backend Protocol" in its
 * manual. The server's answers are not seen, and not needed.
 */
#pragma once

#include "subjects/databases/postgres_sql.h"

#define PG_PROTOCOL_MAJOR 3
#define PG_CANCEL_REQUEST 80877102
#define PG_SSL_REQUEST 80877103
#define PG_GSSENC_REQUEST 80877104
#define PG_FIRST_PACKET_MAX 10004
#define PG_MESSAGE_MAX 0x40000000

/* A message that claims to go on for longer may have been misread: see pg_send_begins(). */
#define PG_TRUSTED_LENGTH 1024

enum pg_part {
    PG_PACKET_LENGTH, /* the packets before the session have no type */
    PG_PACKET_CODE,
    PG_PARAMETER_NAME,
    PG_PARAMETER_VALUE,
    PG_ENCRYPTED,
    PG_TYPE,
    PG_LENGTH,
    PG_STATEMENT_NAME,
    PG_QUERY,
    PG_REST, /* of a message */
    PG_LOST, /* until the next send */
};

/* Zero at the start of a connection. */
struct pg_reader {
    struct pg_sql sql;
    __u64 field; /* the number, or the parameter's name, so far */
    __u32 left;  /* of the packet or message */
    struct pg_name name;
    __u8 part;
    __u8 field_bytes;
    __u8 type;
    __u8 recognized; /* as PostgreSQL's protocol */
    __u8 has_database;
    __u8 sent_long; /* a message past PG_TRUSTED_LENGTH */
    __u8 padding[2];
};

LG_INLINE int pg_enter(struct pg_reader *reader, enum pg_part part)
{
    reader->part = part;
    reader->field = reader->field_bytes = 0;
    return PG_NOTHING;
}

/* Returns whether the number is complete. */
LG_INLINE bool pg_number_add(struct pg_reader *reader, __u8 byte)
{
    reader->field = reader->field << 8 | byte;
    return ++reader->field_bytes == sizeof(__u32);
}

/* After a request for encryption, what is no packet is the handshake. */
LG_INLINE int pg_no_packet(struct pg_reader *reader)
{
    reader->part = PG_ENCRYPTED;
    return reader->recognized ? PG_UNREADABLE : PG_FOREIGN;
}

LG_INLINE int pg_packet_length(struct pg_reader *reader, __u8 byte)
{
    bool complete = pg_number_add(reader, byte);

    if (reader->field << (sizeof(__u32) - reader->field_bytes) % 4 * 8 > PG_FIRST_PACKET_MAX ||
        (complete && reader->field < 2 * sizeof(__u32)))
        return pg_no_packet(reader);
    reader->left = reader->field - 2 * sizeof(__u32);
    return complete ? pg_enter(reader, PG_PACKET_CODE) : PG_NOTHING;
}

LG_INLINE int pg_packet_code(struct pg_reader *reader, __u8 byte)
{
    if (!pg_number_add(reader, byte))
        return PG_NOTHING;

    __u32 code = reader->field;

    if (code >> 16 == PG_PROTOCOL_MAJOR && reader->left)
        return pg_enter(reader, PG_PARAMETER_NAME);
    if (code == PG_CANCEL_REQUEST && reader->left)
        pg_enter(reader, PG_REST);
    else if ((code == PG_SSL_REQUEST || code == PG_GSSENC_REQUEST) && !reader->left)
        pg_enter(reader, PG_PACKET_LENGTH);
    else
        return pg_no_packet(reader);
    reader->recognized = true;
    return PG_NOTHING;
}

/* With no database, or an empty one, the server takes the user's name. */
LG_INLINE int pg_parameter(struct pg_reader *reader, __u8 byte)
{
    bool is_database = reader->field == PG_PACKED("database");
    bool is_user = reader->field == PG_PACKED("user");

    if (reader->part == PG_PARAMETER_NAME && byte) {
        reader->field = pg_pack(reader->field, byte);
    } else if (reader->part == PG_PARAMETER_NAME) {
        reader->part = PG_PARAMETER_VALUE;
        reader->recognized |= is_user;
        if (reader->has_database ? is_database : is_user)
            reader->name.length = 0;
    } else if (!byte) {
        pg_enter(reader, PG_PARAMETER_NAME);
    } else if (is_database || (is_user && !reader->has_database)) {
        if (is_database && !reader->has_database)
            reader->name.length = 0;
        reader->has_database |= is_database;
        pg_name_add(&reader->name, byte);
    }
    if (--reader->left)
        return PG_NOTHING;
    if (!reader->recognized)
        return pg_no_packet(reader);
    pg_enter(reader, PG_TYPE);
    return PG_OPENS;
}

#define PG_TYPE_BIT(letter) (1ULL << ((letter) - '@'))

LG_INLINE bool pg_is_type(__u32 byte)
{
    __u64 types = PG_TYPE_BIT('B') | PG_TYPE_BIT('C') | PG_TYPE_BIT('D') | PG_TYPE_BIT('E') |
                  PG_TYPE_BIT('F') | PG_TYPE_BIT('H') | PG_TYPE_BIT('P') | PG_TYPE_BIT('Q') |
                  PG_TYPE_BIT('S') | PG_TYPE_BIT('X') | PG_TYPE_BIT('c') | PG_TYPE_BIT('d') |
                  PG_TYPE_BIT('f') | PG_TYPE_BIT('p');

    return byte - '@' < 64 && types & PG_TYPE_BIT(byte);
}

LG_INLINE int pg_length(struct pg_reader *reader, __u8 byte)
{
    if (!pg_number_add(reader, byte))
        return PG_NOTHING;
    if (reader->field < sizeof(__u32) || reader->field > PG_MESSAGE_MAX)
        return pg_enter(reader, PG_LOST);
    reader->left = reader->field - sizeof(__u32);
    reader->sent_long |= reader->left > PG_TRUSTED_LENGTH;
    reader->sql = (struct pg_sql){0};
    if (!reader->left)
        return pg_enter(reader, PG_TYPE);
    return pg_enter(reader, reader->type == 'Q'   ? PG_QUERY
                            : reader->type == 'P' ? PG_STATEMENT_NAME
                                                  : PG_REST);
}

LG_INLINE int pg_body(struct pg_reader *reader, __u8 byte)
{
    int news = PG_NOTHING;

    if (reader->part == PG_QUERY)
        news = pg_sql_read(&reader->sql, &reader->name, byte);
    else if (reader->part == PG_STATEMENT_NAME && !byte)
        reader->part = PG_QUERY;
    if (news)
        reader->part = PG_REST;
    if (!--reader->left)
        reader->part = PG_TYPE;
    return news == PG_HARMLESS ? PG_NOTHING : news;
}

/* Returns an enum pg_news. It comes no later than the last byte that the server waits for. */
LG_FUNCTION int pg_read(struct pg_reader *reader, __u32 byte)
{
    if (!reader)
        return PG_UNREADABLE;
    switch (reader->part) {
    case PG_PACKET_LENGTH:
        return pg_packet_length(reader, byte);
    case PG_PACKET_CODE:
        return pg_packet_code(reader, byte);
    case PG_PARAMETER_NAME:
    case PG_PARAMETER_VALUE:
        return pg_parameter(reader, byte);
    case PG_ENCRYPTED:
    case PG_LOST:
        return PG_NOTHING;
    case PG_TYPE:
        reader->type = byte;
        return pg_enter(reader, pg_is_type(byte) ? PG_LENGTH : PG_LOST);
    case PG_LENGTH:
        return pg_length(reader, byte);
    default:
        return pg_body(reader, byte);
    }
}

/* How many of the next bytes need not be read. */
LG_INLINE __u64 pg_skippable(const struct pg_reader *reader)
{
    if (reader->part == PG_LOST || reader->part == PG_ENCRYPTED)
        return ~0ULL;
    return reader->part == PG_REST ? reader->left : 0;
}

LG_INLINE void pg_skip(struct pg_reader *reader, __u64 count)
{
    if (reader->part == PG_REST && !(reader->left -= count))
        reader->part = PG_TYPE;
}

/*
 * A send is judged before it is made, and the kernel may then take only a part of it. The client
 * sends the rest again, which reads as nonsense. So a send that starts like a message, with a type
 * and a zero, is taken for one wherever nonsense could have led. `start` is its first four bytes.
 */
LG_INLINE void pg_send_begins(struct pg_reader *reader, __u32 start)
{
    bool starts_message = pg_is_type(start >> 24) && !(start >> 16 & 0xff);
    bool in_doubt = reader->part == PG_LENGTH
                        ? reader->sent_long
                        : reader->part > PG_LENGTH && reader->left > PG_TRUSTED_LENGTH;

    if (reader->part == PG_LOST || (starts_message && in_doubt))
        reader->part = PG_TYPE;
}
