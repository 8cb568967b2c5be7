#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "unit/relay_grpc_harness.h"

#define AUTO_TUNNEL CLEANUP(tunnel_free)
#define ADD(text, literal) text_add_bytes((text), (literal), sizeof(literal) - 1)

#define SETTINGS "\0\0\0\4\0\0\0\0\0"
#define RESET_OF_1 "\0\0\4\3\0\0\0\0\1\0\0\0\x08"
/* Each is shorter than 128 bytes, so a length takes one. */
#define OLD_SOLVE(name) "\x0a\1r\x1a\4moby\x22\x0d\x0a\4name\x12\5" name
#define NEW_SOLVE(type, name) "\x0a\1r\x58\1\x6a\x16\x0a\5" type "\x12\x0d\x0a\4name\x12\5" name

static void add_frame(struct text *out, char type, char flags, char stream, const char *payload,
                      size_t length)
{
    text_add_bytes(out, (char[]){0, 0, (char)length, type, flags, 0, 0, 0, stream}, 9);
    text_add_bytes(out, payload, length);
}

/* Stream 1 gets the message in two frames, the first padded, with another call in between. */
static size_t add_calls(struct text *out, const char *message)
{
    ADD(out, GRPC_PREFACE SETTINGS);
    add_frame(out, 1, 4, 1, "\x83", 1);
    add_frame(out, 0, 8, 1, (char[]){2, 0, 0, 0, 0, (char)strlen(message), *message, 0, 0}, 9);
    add_frame(out, 1, 4, 3, "\x83", 1);
    add_frame(out, 0, 1, 3, "\0\0\0\0\0", 5);

    size_t before_last = out->length;

    add_frame(out, 0, 1, 1, message + 1, strlen(message + 1));
    return before_last;
}

static void expect(const char *message, bool is_refused)
{
    AUTO_TEXT struct text sent = {0};
    AUTO_TEXT struct text wanted = {0};
    size_t before_last = add_calls(&sent, message);

    text_add_bytes(&wanted, sent.data, is_refused ? before_last : sent.length);
    if (is_refused)
        ADD(&wanted, RESET_OF_1);
    for (size_t step = 1; step <= sent.length; step++) {
        AUTO_TUNNEL struct tunnel tunnel;

        tunnel_open(&tunnel);
        assert_true(tunnel_send(&tunnel, SIEVE_RAW_UP, sent.data, sent.length, step));
        assert_true(tunnel_send(&tunnel, SIEVE_RAW_DOWN, SETTINGS, 9, step));
        assert_int_equal(tunnel.got[0].length, wanted.length);
        assert_memory_equal(tunnel.got[0].data, wanted.data, wanted.length);
        assert_memory_equal(tunnel.got[1].data, SETTINGS, 9);
        assert_int_equal(tunnel.got[1].length > 9, is_refused);
        assert_int_equal(tunnel.call.status, 0);
    }
}

static void a_solve_that_moves_a_kept_tag_never_arrives_whole(void **state)
{
    (void)state;
    expect(OLD_SOLVE("x,app"), true);
    expect(NEW_SOLVE("image", "app,x"), true);
}

static void any_other_call_passes_unchanged(void **state)
{
    (void)state;
    expect(OLD_SOLVE("app:2"), false);
    expect(NEW_SOLVE("local", "app,x"), false);
    expect("\x6a\x7f cut short", false);
}

static void a_refusal_waits_for_the_end_of_the_servers_headers(void **state)
{
    AUTO_TEXT struct text sent = {0};
    AUTO_TEXT struct text answer = {0};
    AUTO_TUNNEL struct tunnel tunnel;

    (void)state;
    tunnel_open(&tunnel);
    add_calls(&sent, OLD_SOLVE("x,app"));
    add_frame(&answer, 1, 0, 3, "\x88", 1);
    add_frame(&answer, 9, 4, 3, "\x88", 1);
    assert_true(tunnel_send(&tunnel, SIEVE_RAW_UP, sent.data, sent.length, sent.length));
    assert_true(tunnel_send(&tunnel, SIEVE_RAW_DOWN, answer.data, answer.length, 1));
    assert_memory_equal(tunnel.got[1].data, answer.data, answer.length);
    assert_non_null(memmem(tunnel.got[1].data, tunnel.got[1].length, "denied%20retag", 14));
}

static void what_is_no_http2_ends_the_connection(void **state)
{
    static const char request[] = "DELETE /containers/live HTTP/1.1\r\n\r\n";
    AUTO_TUNNEL struct tunnel tunnel;

    (void)state;
    tunnel_open(&tunnel);
    assert_false(tunnel_send(&tunnel, SIEVE_RAW_UP, request, strlen(request), 1));
    assert_int_equal(tunnel.got[0].length, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_solve_that_moves_a_kept_tag_never_arrives_whole),
        cmocka_unit_test(any_other_call_passes_unchanged),
        cmocka_unit_test(a_refusal_waits_for_the_end_of_the_servers_headers),
        cmocka_unit_test(what_is_no_http2_ends_the_connection),
    };

    return cmocka_run_group_tests_name("relay_grpc", tests, NULL, NULL);
}
