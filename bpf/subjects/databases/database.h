/*
 * The database rule where no relay can stand in: on a Unix socket before Linux 6.7, or one that was
 * reached by a path that we cannot follow. It knows PostgreSQL alone, and its databases by name.
 */
#pragma once

#include "core/maps.h"
#include "lib/send.h"

#include "endpoint.h"
#include "match/names.h"
#include "subjects/databases/abi.h"
#include "subjects/databases/postgres_reader.h"

struct database_session {
    struct pg_reader reader;
};

struct database_finding {
    struct lg_name_search search; /* for the database that the reader has just named */
    u32 news;                     /* of that one, or PG_NOTHING */
    u32 objection;                /* 0, or an enum lg_database_objection */
    char name[68];
};

enum {
    DATABASE_FOREIGN,
    DATABASE_UNDECIDED, /* too few bytes yet */
    DATABASE_SESSION,
};

_Static_assert((int)PG_OPENS == LG_DATABASE_OPEN && (int)PG_DROPS == LG_DATABASE_DROP &&
                   (int)PG_RENAMES == LG_DATABASE_RENAME &&
                   (int)PG_UNREADABLE == LG_DATABASE_UNREADABLE,
               "news becomes an objection as it is");

/* Where frameworks connect to create and drop their own. */
GLOBAL int opens_maintenance_database(u32 news, const struct pg_name *name)
{
    if (!name || news != PG_OPENS)
        return false;

    u64 word = kernel_word(address_of(name->text));

    return name->length == 8 ? word == WORD('p', 'o', 's', 't', 'g', 'r', 'e', 's')
                             : name->length == 9 && name->text[8] == '1' &&
                                   word == WORD('t', 'e', 'm', 'p', 'l', 'a', 't', 'e');
}

struct database_walk {
    struct pg_reader *reader;
    struct send_cursor *cursor;
    struct database_finding *finding;
    u32 guard;
    u32 outcome; /* PG_NOTHING while it goes on, and PG_HARMLESS at the send's end */
};

GLOBAL int database_object(struct database_finding *finding, u32 news, const struct pg_name *name)
{
    if (!finding || !name || finding->objection)
        return 0;

    u64 length = news == PG_UNREADABLE ? 0 : name->length % sizeof(name->text);

    finding->objection = news;
    __builtin_memcpy(finding->name, name->text, sizeof(name->text));
    barrier_var(length);
    if (length < sizeof(finding->name))
        finding->name[length] = '\0';
    return 0;
}

static long database_walk_step(u32 index __attribute__((unused)), struct database_walk *walk)
{
    struct pg_reader *reader = walk->reader;
    struct database_finding *finding = walk->finding;

    if (finding->news != PG_NOTHING) {
        if (!lg_name_search_advance(&finding->search))
            return LOOP_GO_ON;
        if (!finding->search.is_listed && !opens_maintenance_database(finding->news, &reader->name))
            database_object(finding, finding->news, &reader->name);
        finding->news = PG_NOTHING;
        return LOOP_GO_ON;
    }
    pg_skip(reader, send_skip(walk->cursor, pg_skippable(reader)));

    int byte = send_byte(walk->cursor);

    if (byte == SEND_AGAIN)
        return LOOP_GO_ON;

    int news = byte >= 0 ? pg_read(reader, byte) : byte == SEND_END ? PG_HARMLESS : PG_UNREADABLE;

    if (news >= PG_UNREADABLE) {
        walk->outcome = news;
        return LOOP_STOP;
    }
    finding->news = news;
    if (news != PG_NOTHING)
        finding->search =
            (struct lg_name_search){.name = address_of(reader->name.text),
                                    .table = walk->guard,
                                    .kind = names_table(walk->guard, LG_TABLE_DATABASES),
                                    .length = reader->name.length};
    return LOOP_GO_ON;
}

/* Reads the whole send, and notes the first objection to it. */
GLOBAL int database_read_send(u32 guard, struct database_session *session,
                              struct send_cursor *cursor, struct database_finding *finding)
{
    if (!session || !cursor || !finding)
        return DATABASE_FOREIGN;

    struct pg_reader *reader = &session->reader;
    struct database_walk walk = {reader, cursor, finding, guard, PG_NOTHING + unknown_zero()};

    finding->news = PG_NOTHING;
    pg_send_begins(reader, send_peek(cursor));
    bpf_loop(LOOP_MAX, database_walk_step, &walk, 0);
    if (walk.outcome == PG_HARMLESS)
        return reader->recognized ? DATABASE_SESSION : DATABASE_UNDECIDED;
    if (!reader->recognized)
        return DATABASE_FOREIGN;
    database_object(finding, PG_UNREADABLE, &reader->name);
    return DATABASE_SESSION;
}

/* Other protocols start with a length too, so a send that is too short to tell may go only here. */
INLINE bool goes_to_postgres(const struct lg_endpoint *endpoint)
{
    u64 program = kernel_word(address_of(endpoint->listener.comm));

    return program == WORD('p', 'o', 's', 't', 'g', 'r', 'e', 's') ||
           program == WORD('p', 'g', 'b', 'o', 'u', 'n', 'c', 'e');
}

/* Some clients say so even when they close before the login. The server then closes too. */
INLINE bool is_goodbye(struct send_cursor *cursor)
{
    return cursor->left == 1 + sizeof(u32) && send_peek(cursor) == 'X' << 24;
}
