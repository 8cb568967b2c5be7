/*
 * The first byte picks a protocol, whose session is opened properly. The rest is what the client
 * and the server then say in turn, split at each 0xfd.
 */
#include "unit/database_harness.h"

#define TURNS_MAX 12

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct bytes openings[][3] = {
        {BYTES(""), BYTES(PG_STARTUP("app_test")), BYTES(PG_READY)},
        {BYTES(""), BYTES(PG_STARTUP("postgres")), BYTES(PG_READY)},
        {BYTES(MY_GREETING), BYTES(MY_LOGIN), BYTES(MY_OK("\2"))},
        {BYTES(""), BYTES("*1\r\n$4\r\nPING\r\n"), BYTES("+PONG\r\n")},
        {BYTES(""), BYTES(""), BYTES("")},
    };
    struct bytes turns[TURNS_MAX];
    const char *at = (const char *)data + 1, *end = (const char *)data + size;
    size_t count = 3;

    if (!size)
        return 0;
    memcpy(turns, openings[*data % ARRAY_SIZE(openings)], sizeof(openings[0]));
    for (const char *stop; at < end && count < TURNS_MAX; at = stop + 1) {
        stop = memchr(at, 0xfd, end - at) ?: end;
        turns[count++] = (struct bytes){at, stop - at};
    }

    AUTO_PLAYED struct played played = play(turns, count, 1);

    /* A refusal is longer than its request, but nothing may grow without bound. */
    if (played.to_client.length + played.to_server.length > (size + 8) * 1000)
        abort();
    return 0;
}
