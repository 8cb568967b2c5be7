/* The server's side of a MySQL session: following its answers, and asking it things. */
#pragma once

#include "subjects/databases/session.h"

#define MY_HEAD_BYTES 4
/* A packet of this size goes on in the next. */
#define MY_FULL_PACKET 0xffffff

enum my_command {
    MY_QUIT = 0x01,
    MY_INIT_DB = 0x02,
    MY_QUERY = 0x03,
    MY_FIELD_LIST = 0x04,
    MY_DROP_DB = 0x06,
    MY_SHUTDOWN = 0x08,
    MY_CHANGE_USER = 0x11, /* it stands for the first login too */
    MY_BINLOG_DUMP = 0x12,
    MY_PREPARE = 0x16,
    MY_EXECUTE = 0x17,
    MY_SEND_LONG_DATA = 0x18,
    MY_CLOSE = 0x19,
    MY_FETCH = 0x1c,
    MY_BINLOG_DUMP_GTID = 0x1e,
    MY_RESET_CONNECTION = 0x1f,
    MY_CLONE = 0x20,
    MY_BULK_EXECUTE = 0xfa,
};

struct mysql {
    struct session session;
    struct text awaited; /* the commands that have no whole answer yet */
    unsigned ends_left;  /* the EOF packets until that of the first is whole; 0 before it begins */
    bool goes_on;        /* the next packet is the rest of the last */
    bool wants_file;
    bool escapes;
    bool is_asking;
    bool is_read_only;
    bool knows_database;

    /* See switch_to_key(). */
    char nonce[20];
    bool needs_key;
    bool has_switched;
};

static inline size_t my_number(const unsigned char *bytes, size_t count)
{
    size_t number = 0;

    while (count--)
        number = number << 8 | bytes[count];
    return number;
}

void my_add_packet(struct text *out, int sequence, const void *body, size_t size);
void my_add_error(struct mysql *my, int sequence, const char *words);
/* Ends the session with an error of our own. Returns false. */
bool my_fail(struct mysql *my, int sequence, const char *words);

bool my_read_server(struct wire *wire);
bool my_await_answers(struct mysql *my);
/* Runs a statement, for the session's answer. */
bool my_ask(struct mysql *my, const char *statement);

bool my_inspect(struct session *session, const char *database, struct finding *finding);
bool my_look_inside(struct session *session, const char *database, struct inside *inside);
bool my_list(struct session *session, const char *database);
