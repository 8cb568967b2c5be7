/* The reader of TLS hellos, on those that real clients sent for api.prod.test. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "subjects/network/tls_hello.h"

#define HELLOS "tests/fuzz/seeds/tls_hello"
#define RECORD_HEAD 5

static struct text hello_of(const char *client)
{
    AUTO_FREE char *path = path_join(HELLOS, client);
    struct text bytes = {0};

    assert_int_equal(file_read(path, TLS_HELLO_BYTES_MAX, &bytes), 0);
    return bytes;
}

static void expect(const void *bytes, size_t count, enum tls_hello result, const char *expected)
{
    AUTO_FREE char *name = NULL;

    assert_int_equal(tls_hello_read(bytes, count, &name), result);
    assert_string_equal(name ?: "(none)", expected ?: "(none)");
}

static void each_clients_name_is_found_once_the_hello_is_whole(void **state)
{
    AUTO_STRLIST struct strlist clients = {0};

    (void)state;
    assert_int_equal(file_list(HELLOS, &clients), 0);
    assert_true(clients.count >= 9);
    strlist_for_each(client, &clients) {
        AUTO_TEXT struct text hello = hello_of(client);

        for (size_t count = 0; count < hello.length; count++)
            expect(hello.data, count, TLS_HELLO_PARTIAL, NULL);
        /* Early data may follow it. */
        text_add(&hello, "\x17\3\3");
        expect(hello.data, hello.length, TLS_HELLO_WHOLE,
               same_string(client, "nameless") ? NULL : "api.prod.test");
    }
}

static void a_hello_may_span_records_of_any_size(void **state)
{
    AUTO_TEXT struct text hello = hello_of("node");

    (void)state;
    for (size_t size = 1; size < 200; size++) {
        AUTO_TEXT struct text split = {0};

        for (size_t at = RECORD_HEAD; at < hello.length; at += size) {
            unsigned char head[RECORD_HEAD] = {TLS_HANDSHAKE, 3, 1, 0,
                                               MIN(size, hello.length - at)};

            text_add_bytes(&split, head, sizeof(head));
            text_add_bytes(&split, hello.data + at, head[4]);
        }
        expect(split.data, split.length, TLS_HELLO_WHOLE, "api.prod.test");
    }
}

static void what_is_no_hello_is_known_at_once(void **state)
{
    (void)state;
    expect("G", 1, TLS_HELLO_FOREIGN, NULL);
    expect("\x16\x09", 2, TLS_HELLO_FOREIGN, NULL);
    expect("\x16\3\1\0\0", 5, TLS_HELLO_FOREIGN, NULL);
    expect("\x16\3\1\0\1\2", 6, TLS_HELLO_FOREIGN, NULL);
}

static void a_name_with_a_nul_is_none(void **state)
{
    AUTO_TEXT struct text hello = hello_of("go");

    (void)state;
    *(char *)must_exist(memmem(hello.data, hello.length, ".test", 5)) = '\0';
    expect(hello.data, hello.length, TLS_HELLO_WHOLE, NULL);
}

static void an_endless_hello_is_given_up(void **state)
{
    AUTO_TEXT struct text bytes = {0};

    (void)state;
    text_add_bytes(&bytes, "\x16\3\1\0\4\1\xff\xff\xff", 9);
    while (bytes.length < TLS_HELLO_BYTES_MAX)
        text_add_bytes(&bytes, "\x16\3\1\0\1x", 6);
    expect(bytes.data, TLS_HELLO_BYTES_MAX - 1, TLS_HELLO_PARTIAL, NULL);
    expect(bytes.data, bytes.length, TLS_HELLO_FOREIGN, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_clients_name_is_found_once_the_hello_is_whole),
        cmocka_unit_test(a_hello_may_span_records_of_any_size),
        cmocka_unit_test(what_is_no_hello_is_known_at_once),
        cmocka_unit_test(a_name_with_a_nul_is_none),
        cmocka_unit_test(an_endless_hello_is_given_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
