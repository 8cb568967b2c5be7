#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/postgres_client.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define SIXTY "123456789012345678901234567890123456789012345678901234567890"

/* The story is the same in one send, byte by byte, and cut in two at any place. Empties `wire`. */
static void assert_story(struct text *wire, const char *expected)
{
    for (size_t cut = 0; cut <= wire->length; cut++) {
        AUTO_TEXT struct text story = {0};
        struct pg_reader reader = {0};

        read_send(&reader, wire->data, cut, &story);
        if (cut == 0)
            for (size_t at = 0; at < wire->length; at++)
                read_send(&reader, wire->data + at, 1, &story);
        else
            read_send(&reader, wire->data + cut, wire->length - cut, &story);
        assert_string_equal(text_string(&story), expected);
    }
    text_free(wire);
}

#define ASSERT_STARTUP(parameters, expected)                                                       \
    do {                                                                                           \
        struct text sent = {0};                                                                    \
                                                                                                   \
        ADD_STARTUP(&sent, parameters);                                                            \
        assert_story(&sent, expected);                                                             \
    } while (0)

TEST(test_the_database_is_the_one_that_the_server_opens)
{
    ASSERT_STARTUP("user\0me\0database\0app\0", "opens app;");
    ASSERT_STARTUP("database\0app\0user\0me\0", "opens app;");
    ASSERT_STARTUP("user\0me\0", "opens me;");
    ASSERT_STARTUP("user\0me\0database\0\0", "opens me;");
    ASSERT_STARTUP("database\0\0user\0me\0", "opens me;");
    ASSERT_STARTUP("user\0me\0database\0test\0database\0app\0", "opens app;");
    ASSERT_STARTUP("user\0me\0application_name\0database\0my_database\0test\0", "opens me;");
    ASSERT_STARTUP("user\0me\0database\0" SIXTY "abc_test\0", "opens " SIXTY "abc;");
}

TEST(test_requests_for_encryption_and_cancelling)
{
    struct text wire = {0};

    add_packet(&wire, PG_GSSENC_REQUEST, "", 0);
    add_packet(&wire, PG_SSL_REQUEST, "", 0);
    add_packet(&wire, PG_PROTOCOL_MAJOR << 16 | 2, "user\0me\0", sizeof("user\0me\0"));
    assert_story(&wire, "opens me;");

    add_packet(&wire, PG_SSL_REQUEST, "", 0);
    text_add_bytes(&wire, "\x16\3\1\0\5hello", 10);
    assert_story(&wire, "unreadable;");

    add_packet(&wire, PG_GSSENC_REQUEST, "", 0);
    add_packet(&wire, 0x60820100, "token", 5);
    assert_story(&wire, "unreadable;");

    add_packet(&wire, PG_CANCEL_REQUEST, "pid-key.", 8);
    assert_story(&wire, "");
}

TEST(test_other_protocols_are_foreign)
{
    struct text wire = {0};

    text_add(&wire, "*");
    assert_story(&wire, "foreign;");
    add_number(&wire, 4);
    assert_story(&wire, "foreign;");
    add_packet(&wire, PG_SSL_REQUEST, "more", 4);
    assert_story(&wire, "foreign;");
    /* Kafka's request for metadata starts as a start-up packet does. */
    ASSERT_STARTUP("\0\0\0\1\0\2id", "foreign;");
}

TEST(test_queries_in_both_forms)
{
    static const char *const cases[][2] = {
        {"DROP DATABASE app", "drops app;"},
        {" ;\n drop\tDataBase\fIF  EXISTS App_1$ WITH (FORCE);", "drops app_1$;"},
        {"DROP DATABASE\"My \"\"App\"\"\";", "drops My \"App\";"},
        {"DROP DATABASE \"if\"", "drops if;"},
        {"DROP DATABASE if", "drops if;"},
        {"DROP DATABASE IF EXISTS exists", "drops exists;"},
        {"DROP DATABASE caf\xc3\xa9--test", "drops caf\xc3\xa9;"},
        {"DROP DATABASE a" SIXTY "bc_test", "drops a" SIXTY "bc;"},
        {"-- test\r/* a /* b */ **/DROP/**/DATABASE/*/ test */app", "drops app;"},
        {"ALTER DATABASE \"App\" RENAME TO test", "renames App;"},
        {"ALTER DATABASE app SET timezone = 'UTC'", ""},
        {"CREATE DATABASE test TEMPLATE app", ""},
        {"SELECT 'DROP DATABASE app'", ""},
        {"DROP TABLE database", ""},
        {"DROP my_database app", ""},
        {"\"drop\" DATABASE app", ""},
        {"-- DROP DATABASE app", ""},
        {"/* /* */ DROP DATABASE app", ""},
        {"", ""},
    };

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_TEXT struct text parse = {0}, expected = {0};
        struct text wire = {0};

        if (i % 2)
            text_add(&parse, "drop database name");
        text_add_bytes(&parse, "", 1);
        text_add(&parse, cases[i][0]);
        text_add_bytes(&parse, "\0\0", 3);
        text_addf(&expected, "opens test;%s%s", cases[i][1], cases[i][1]);
        ADD_STARTUP(&wire, "user\0test\0");
        add_message(&wire, 'p', "drop database password", sizeof("drop database password"));
        add_query(&wire, cases[i][0]);
        add_message(&wire, 'S', "", 0);
        add_message(&wire, 'P', parse.data, parse.length);
        assert_story(&wire, expected.data);
    }
}

TEST(test_a_send_that_the_kernel_took_in_part)
{
    AUTO_TEXT struct text startup = {0}, big = {0}, drop = {0}, row = {0};

    while (row.length < 3000)
        text_add(&row, "Some Plain Query data,\t\\N\n");
    ADD_STARTUP(&startup, "user\0test\0");
    add_message(&big, 'd', row.data, row.length);
    add_query(&drop, "DROP DATABASE app");
    for (size_t taken = 0; taken < big.length; taken++) {
        AUTO_TEXT struct text story = {0};
        struct pg_reader reader = {0};

        read_send(&reader, startup.data, startup.length, &story);
        read_send(&reader, big.data, big.length, &story);
        read_send(&reader, big.data + taken, big.length - taken, &story);
        read_send(&reader, drop.data, drop.length, &story);
        assert_string_equal(story.data, "opens test;drops app;");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_database_is_the_one_that_the_server_opens),
        cmocka_unit_test(test_requests_for_encryption_and_cancelling),
        cmocka_unit_test(test_other_protocols_are_foreign),
        cmocka_unit_test(test_queries_in_both_forms),
        cmocka_unit_test(test_a_send_that_the_kernel_took_in_part),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
