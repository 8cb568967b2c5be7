/* Builds what a client of PostgreSQL sends, and runs the reader over it as the send hook does. */
#pragma once

#include <arpa/inet.h>
#include <string.h>

#include "base/text.h"
#include "subjects/databases/postgres_reader.h"

static inline void add_number(struct text *wire, uint32_t number)
{
    text_add_bytes(wire, &(uint32_t){htonl(number)}, sizeof(number));
}

static inline void add_packet(struct text *wire, uint32_t code, const void *body, size_t size)
{
    add_number(wire, size + 2 * sizeof(uint32_t));
    add_number(wire, code);
    text_add_bytes(wire, body, size);
}

static inline void add_message(struct text *wire, char type, const void *body, size_t size)
{
    text_add_bytes(wire, &type, 1);
    add_number(wire, size + sizeof(uint32_t));
    text_add_bytes(wire, body, size);
}

/* The literal's own NUL ends the list. */
#define ADD_STARTUP(wire, parameters)                                                              \
    add_packet((wire), PG_PROTOCOL_MAJOR << 16, (parameters), sizeof(parameters))

static inline void add_query(struct text *wire, const char *query)
{
    add_message(wire, 'Q', query, strlen(query) + 1);
}

static inline void tell(struct text *story, int news, const struct pg_name *name)
{
    static const char *const words[] = {
        [PG_OPENS] = "opens ",          [PG_DROPS] = "drops ",    [PG_RENAMES] = "renames ",
        [PG_UNREADABLE] = "unreadable", [PG_FOREIGN] = "foreign",
    };

    if (news == PG_NOTHING)
        return;
    text_add(story, words[news]);
    if (news < PG_UNREADABLE)
        text_add_bytes(story, name->text, name->length);
    text_add(story, ";");
}

/* Appends the news of one send to `story`. */
static inline void read_send(struct pg_reader *reader, const char *bytes, size_t size,
                             struct text *story)
{
    uint32_t start = 0;

    if (size >= sizeof(start))
        memcpy(&start, bytes, sizeof(start));
    pg_send_begins(reader, ntohl(start));
    for (size_t at = 0; at < size;) {
        size_t count = pg_skippable(reader) < size - at ? pg_skippable(reader) : size - at;

        if (count)
            pg_skip(reader, count);
        else
            tell(story, pg_read(reader, (uint8_t)bytes[at]), &reader->name);
        at += count ?: 1;
    }
}
