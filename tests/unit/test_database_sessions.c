/* What each side of a database session gets, for what the other sends. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "unit/database_harness.h"

#define PATIENCE_MS 5000
#define PLAY(...)                                                                                  \
    play((struct bytes[]){__VA_ARGS__}, ARRAY_SIZE(((struct bytes[]){__VA_ARGS__})), PATIENCE_MS)
#define NOTHING BYTES("")

static void postgres_is_refused_tls_and_passes_what_is_the_jobs(void **state)
{
    AUTO_PLAYED struct played played =
        PLAY(NOTHING, BYTES("\0\0\0\x08\4\xd2\x16\x2f" PG_STARTUP("app_test")), BYTES(PG_READY),
             BYTES("Q\0\0\0\x11"
                   "DROP TABLE t\0"));

    (void)state;
    assert_memory_equal(played.to_client.data, "N" PG_READY, sizeof(PG_READY));
    assert_memory_equal(played.to_server.data, PG_STARTUP("app_test"), 0x24);
    assert_true(text_holds(&played.to_server, "DROP TABLE t"));
}

static void postgres_gets_a_stand_in_and_its_client_our_words(void **state)
{
    AUTO_PLAYED struct played played = PLAY(NOTHING, BYTES(PG_STARTUP("app_test")), BYTES(PG_READY),
                                            BYTES("Q\0\0\0\x1b"
                                                  "ALTER SYSTEM RESET ALL\0"),
                                            BYTES("E\0\0\0\x18Mliveguard_refused\0\0Z\0\0\0\5I"));

    (void)state;
    assert_false(text_holds(&played.to_server, "ALTER"));
    assert_true(text_holds(&played.to_client, "denied the server-wide command ALTER SYSTEM"));
}

static void postgres_ends_on_nonsense_from_either_side(void **state)
{
    AUTO_PLAYED struct played asked =
        PLAY(NOTHING, BYTES(PG_STARTUP("app_test")), BYTES(PG_READY), BYTES("Q\0\0\0\1"));
    AUTO_PLAYED struct played answered =
        PLAY(NOTHING, BYTES(PG_STARTUP("app_test")), BYTES("R\0\0\0\1"));

    (void)state;
    assert_true(text_holds(&asked.to_client, CLIENT_MALFORMED));
    assert_true(text_holds(&answered.to_client, SERVER_MALFORMED));
}

static void mysql_is_held_to_the_plain_form_and_asked_where_it_is(void **state)
{
    AUTO_PLAYED struct played played =
        PLAY(BYTES(MY_GREETING), BYTES(MY_LOGIN), BYTES(MY_OK("\2")), BYTES("\x09\0\0\0\3SHUTDOWN"),
             BYTES(MY_IN("app_test")));

    (void)state;
    assert_memory_equal(played.to_client.data + 20, "\xdf\xf7", 2);
    assert_memory_equal(played.to_server.data + 4, "\0\2\0\0", 4);
    assert_true(text_holds(&played.to_server, "DATABASE()"));
    assert_false(text_holds(&played.to_server, "SHUTDOWN") ||
                 text_holds(&played.to_client, "app_test"));
    assert_true(text_holds(&played.to_client, "denied the server-wide command SHUTDOWN"));
}

static void mysql_ends_on_a_login_that_is_none(void **state)
{
    AUTO_PLAYED struct played played = PLAY(BYTES(MY_GREETING), BYTES("\1\0\0\1x"));

    (void)state;
    assert_true(text_holds(&played.to_client, CLIENT_MALFORMED));
    assert_int_equal(played.to_server.length, 0);
}

static void redis_replies_stay_in_order_around_a_refusal(void **state)
{
    AUTO_PLAYED struct played played = PLAY(
        NOTHING, BYTES("*1\r\n$4\r\nPING\r\n*1\r\n$8\r\nflushall\r\n"),
        BYTES("%1\r\n$15\r\n-liveguard-0\r\nx\r\n_\r\n-ERR unknown command 'liveguard-0'\r\n"));

    (void)state;
    assert_false(text_holds(&played.to_server, "flushall"));
    assert_true(starts_with(played.to_client.data,
                            "%1\r\n$15\r\n-liveguard-0\r\nx\r\n_\r\n-ERR liveguard: denied"));
}

static void redis_ends_on_nonsense_from_either_side(void **state)
{
    AUTO_PLAYED struct played asked = PLAY(NOTHING, BYTES("*1\r\n$-4\r\n"));
    AUTO_PLAYED struct played answered =
        PLAY(NOTHING, BYTES("*1\r\n$4\r\nPING\r\n"), BYTES("$many\r\n"));

    (void)state;
    assert_string_equal(asked.to_client.data, "-ERR " CLIENT_MALFORMED "\r\n");
    assert_string_equal(answered.to_client.data, "-ERR " SERVER_MALFORMED "\r\n");
}

static void another_protocol_gets_no_byte_through(void **state)
{
    AUTO_PLAYED struct played played = PLAY(BYTES("220 mail\r\n"), BYTES("HELO job\r\n"));

    (void)state;
    assert_string_equal(played.to_client.data, "220 mail\r\n");
    assert_int_equal(played.to_server.length, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(postgres_is_refused_tls_and_passes_what_is_the_jobs),
        cmocka_unit_test(postgres_gets_a_stand_in_and_its_client_our_words),
        cmocka_unit_test(postgres_ends_on_nonsense_from_either_side),
        cmocka_unit_test(mysql_is_held_to_the_plain_form_and_asked_where_it_is),
        cmocka_unit_test(mysql_ends_on_a_login_that_is_none),
        cmocka_unit_test(redis_replies_stay_in_order_around_a_refusal),
        cmocka_unit_test(redis_ends_on_nonsense_from_either_side),
        cmocka_unit_test(another_protocol_gets_no_byte_through),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
