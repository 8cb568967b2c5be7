/* The input is a connection, then a message in a session, then the name of a database. */
#include <stdlib.h>

#include "model/postgres_client.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* To skip is the same as to read each byte. */
static void check_connection(const char *bytes, size_t size)
{
    AUTO_TEXT struct text skipping = {0}, reading = {0};
    struct pg_reader one = {0}, other = {0};

    read_send(&one, bytes, size, &skipping);
    for (size_t at = 0; at < size; at++)
        tell(&reading, pg_read(&other, (uint8_t)bytes[at]), &other.name);
    if (!same_string(text_string(&skipping), text_string(&reading)) || one.part != other.part)
        abort();
}

/* No message hides the next one, and no name is misread. */
static void check_session(const char *bytes, size_t size)
{
    AUTO_TEXT struct text wire = {0}, query = {0}, ending = {0}, story = {0};
    size_t length = strnlen(bytes, size);
    struct pg_reader reader = {0};

    text_add(&query, "DROP DATABASE \"");
    for (size_t i = 0; i < length; i++)
        text_addf(&query, "%s%c", bytes[i] == '"' ? "\"" : "", bytes[i]);
    text_add(&query, "\"");
    text_addf(&ending, ";drops %.*s;", (int)(length < PG_NAME_MAX ? length : PG_NAME_MAX), bytes);

    ADD_STARTUP(&wire, "user\0test\0");
    add_message(&wire, 'Q', bytes, size);
    add_message(&wire, 'P', bytes, size);
    add_query(&wire, query.data);
    read_send(&reader, wire.data, wire.length, &story);
    if (!ends_with(story.data, ending.data))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_connection((const char *)data, size);
    check_session((const char *)data, size);
    return 0;
}
