/* Which requests the reader of the agents' protocols names. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/text.h"
#include "spec/hashes.h"
#include "subjects/services/agent_reader.h"

#define LIST_KEYS "\0\0\0\1\13"
#define ONE_STRING(type) "\0\0\0\7" type "\0\0\0\2pw"

static void each_stream_yields_its_requests(void **state)
{
#define CASE(protocol, stream, requests)                                                           \
    {                                                                                              \
        AGENT_##protocol, stream, sizeof(stream) - 1, requests                                     \
    }
    static const struct {
        enum agent_protocol protocol;
        const char *stream;
        size_t length;
        const char *requests;
    } cases[] = {
        CASE(MAYBE_SSH, LIST_KEYS ONE_STRING("\15") ONE_STRING("\33"), ""),
        CASE(MAYBE_SSH, LIST_KEYS "\0\0\0\1\23" LIST_KEYS, "REMOVE_ALL_IDENTITIES,"),
        CASE(MAYBE_SSH, ONE_STRING("\21") ONE_STRING("\31") ONE_STRING("\22"),
             "ADD_IDENTITY,ADD_IDENTITY,REMOVE_IDENTITY,"),
        CASE(MAYBE_SSH, ONE_STRING("\24") ONE_STRING("\32") ONE_STRING("\25"),
             "ADD_SMARTCARD_KEY,ADD_SMARTCARD_KEY,REMOVE_SMARTCARD_KEY,"),
        CASE(MAYBE_SSH, ONE_STRING("\26") ONE_STRING("\27"), "LOCK,UNLOCK,"),
        /* What is signed may look like a request. */
        CASE(MAYBE_SSH, "\0\0\0\12\15\0\0\0\5\0\0\0\1\23", ""),
        /* Protocol Buffers behind a length, PostgreSQL and D-Bus. */
        CASE(MAYBE_SSH, "\0\0\0\7\22\5hello", ""),
        CASE(MAYBE_SSH, "\0\0\0\1\0\0\0\0\1\23", ""),
        CASE(MAYBE_SSH, "\0AUTH\0\0\0\1\23", ""),
        CASE(ASSUAN, "killagent\n", "KILLAGENT,"),
        CASE(ASSUAN, "\nDELETE_KEY --force 12\nBYE\r\n", "DELETE_KEY,DELETE_KEY --FORCE,BYE,BYE,"),
        CASE(ASSUAN, "scd passwd 1 KILLAGENT\n", "SCD,SCD PASSWD,"),
        CASE(ASSUAN, "D 0123456789012345678901234567890123456789 KILLAGENT\n", "D,"),
        CASE(CONTROL, "\0\0\0\0\10\0\0\0\3", "QUIT,"),
        CASE(CONTROL, "\0\0\0\0\20\0\0\0\2\0\0\0\3", "CHANGE_PASSWORD,"),
        CASE(CONTROL, "\0\0\0\0\20\0\0\0\1\0\0\0\3", ""),
    };

    (void)state;
    array_for_each(each, cases, ARRAY_SIZE(cases)) {
        struct agent_reader reader = {.protocol = each->protocol};
        AUTO_TEXT struct text requests = {0};

        for (size_t at = 0; at < each->length; at++) {
            if (reader.skip) {
                reader.skip--;
            } else if (agent_read(&reader, (uint8_t)each->stream[at])) {
                text_addf(&requests, "%s,", reader.request);
                assert_int_equal(reader.hash, hash_text(reader.request, strlen(reader.request)));
            }
        }
        assert_string_equal(text_string(&requests), each->requests);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_stream_yields_its_requests)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
