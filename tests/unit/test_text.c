#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "base/text.h"

static void test_escaping(void **state)
{
    static const struct {
        const char *raw, *printable, *utf8;
    } cases[] = {
        {"a é € 😀", "a é € 😀", "a é € 😀"},
        {"\n\t\x1b\x7f", "\\x0a\\x09\\x1b\\x7f", "\n\t\x1b\x7f"},
        {"\xc2\x9b", "\\xc2\\x9b", "\xc2\x9b"},
        {"\xe2\x80\xa8", "\\xe2\\x80\\xa8", "\xe2\x80\xa8"},
        {"#[ ##[", "#[ ##\\x5b", "#[ ##["},
        {"\xc0\xaf", "\\xc0\\xaf", "\\xc0\\xaf"},                             /* overlong */
        {"\xed\xa0\x80", "\\xed\\xa0\\x80", "\\xed\\xa0\\x80"},               /* a surrogate */
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", "\\xf4\\x90\\x80\\x80"}, /* too high */
        {"\xe2\x82", "\\xe2\\x82", "\\xe2\\x82"},                             /* cut short */
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_TEXT struct text printable = {0};
        AUTO_TEXT struct text utf8 = {0};

        text_add_printable(&printable, cases[i].raw);
        text_add_utf8(&utf8, cases[i].raw, strlen(cases[i].raw));
        assert_string_equal(printable.data, cases[i].printable);
        assert_string_equal(utf8.data, cases[i].utf8);
    }
}

static void test_every_pair_of_bytes_becomes_plain_text(void **state)
{
    (void)state;
    for (unsigned pair = 0; pair <= UINT16_MAX; pair++) {
        AUTO_TEXT struct text text = {0};
        uint32_t character = 0;

        text_add_printable_bytes(&text, (char[]){(char)pair, (char)(pair >> 8)}, 2);
        for (size_t at = 0, length; at < text.length; at += length) {
            length = utf8_decode(text.data + at, text.length - at, &character);
            assert_true(length > 0 && character >= ' ' && (character < 0x7f || character > 0x9f));
        }
    }
}

static void test_growing_and_taking(void **state)
{
    AUTO_TEXT struct text text = {0};

    (void)state;
    assert_string_equal(text_string(&text), "");
    for (int i = 0; i < 1000; i++)
        text_addf(&text, "%03d", i);
    text_consume(&text, 2994);

    AUTO_FREE char *taken = text_take(&text);

    assert_string_equal(taken, "998999");
    assert_int_equal(text.length, 0);
}

static void test_numbers(void **state)
{
    static const char *const malformed[] = {"", "-1", "+1", " 1", "1 ", "0x1", "1.0"};
    uint64_t number = 0;

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
        assert_int_equal(parse_number(malformed[i], 10, &number), -EINVAL);
    assert_int_equal(parse_number("11", 10, &number), -ERANGE);
    assert_int_equal(parse_number("18446744073709551616", UINT64_MAX, &number), -ERANGE);
    assert_int_equal(parse_number("010", 10, &number), 0);
    assert_int_equal(number, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_escaping),
        cmocka_unit_test(test_every_pair_of_bytes_becomes_plain_text),
        cmocka_unit_test(test_growing_and_taking),
        cmocka_unit_test(test_numbers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
