/* The entries of connect.allow. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/alloc.h"
#include "policy/names.h"
#include "subjects/network/endpoint.h"
#include "subjects/network/hosts.h"

static struct endpoint parsed(const char *entry)
{
    struct endpoint endpoint;
    struct error error;

    if (endpoint_parse(entry, &endpoint, &error) < 0)
        fail_msg("%s: %s", entry, error.text);
    return endpoint;
}

static void addresses_and_ranges(void **state)
{
    static const struct {
        const char *entry, *address;
        unsigned prefix, port;
    } cases[] = {
        {"10.1.2.3", "10.1.2.3", 128, 0},
        {"10.1.2.3:80", "10.1.2.3", 128, 80},
        {"10.0.0.0/8", "10.0.0.0", 104, 0},
        {"0.0.0.0/0:65535", "0.0.0.0", 96, 65535},
        {"fd00::1", "fd00::1", 128, 0},
        {"::1:80", "::0.1.0.128", 128, 0},
        {"[FD00::1]:80", "fd00::1", 128, 80},
        {"[::1]", "::1", 128, 0},
        {"fd00::/8", "fd00::", 8, 0},
        {"fd00::/8:80", "fd00::", 8, 80},
        {"[fd00::/8]:80", "fd00::", 8, 80},
        {"[fd00::]/8:80", "fd00::", 8, 80},
        {"::ffff:10.1.2.3", "10.1.2.3", 128, 0},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct endpoint endpoint = parsed(cases[i].entry);
        AUTO_FREE char *address = endpoint_address_text(&endpoint.address);

        assert_false(endpoint_is_path(cases[i].entry));
        assert_int_equal(endpoint.kind, ENDPOINT_RANGE);
        assert_string_equal(address, cases[i].address);
        assert_int_equal(endpoint.prefix, cases[i].prefix);
        assert_int_equal(endpoint.port, cases[i].port);
    }
}

static bool covers(const char *range, const char *address)
{
    struct endpoint outer = parsed(range), inner = parsed(address);

    return lg_range_hash(&outer.address, outer.prefix, 0) ==
           lg_range_hash(&inner.address, outer.prefix, 0);
}

static void a_range_ends_at_its_bit(void **state)
{
    (void)state;
    assert_true(covers("10.0.0.0/9", "10.127.255.255"));
    assert_false(covers("10.0.0.0/9", "10.128.0.0"));
    assert_true(covers("fd00::/64", "fd00::ffff:ffff:ffff:ffff"));
    assert_false(covers("fd00::/64", "fd00:0:0:1::"));
    assert_false(covers("fd00::/65", "fd00::8000:0:0:0"));
    assert_false(covers("0.0.0.0/0", "fd00::1"));
    assert_true(covers("::/0", "fd00::1"));
}

static void what_is_malformed_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"@", "empty"},
        {"0", "bad port"},
        {"65536", "bad port"},
        {"8000-9000", "bad port"},
        {"10.0.0.1:", "bad port"},
        {"10.0.0.1:http", "bad port"},
        {"10.0.0.256", "not an IPv4"},
        {"10.1", "not an IPv4"},
        {":80", "not an IPv4"},
        {"fd00:::1", "not an IPv6"},
        {"[::1", "bad address"},
        {"[::1]80", "bad address"},
        {"10.0.0.0/33", "bad range"},
        {"10.0.0.0/", "bad range"},
        {"fd00::/129", "bad range"},
        {"program:", "program:NAME"},
        {"program:/bin/x", "program:NAME"},
        {"/run/[", "bad glob"},
        {"api.*.example.com", "a star can only lead"},
        {"*.", "not the name"},
        {"redis://localhost:1", "URL"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_STRLIST struct strlist resolved = {0};
        struct error error = {""};

        if (endpoint_add(cases[i][0], &resolved, &error) == 0 || !strstr(error.text, cases[i][1]))
            fail_msg("\"%s\" gives \"%s\"", cases[i][0], error.text);
        assert_int_equal(resolved.count, 0);
    }
}

static void names_and_links_are_resolved(void **state)
{
    AUTO_STRLIST struct strlist resolved = {0};
    AUTO_STRLIST struct strlist addresses = {0};
    struct error error;

    (void)state;
    assert_int_equal(endpoint_add("localhost:5432", &resolved, &error), 0);
    hosts_resolve(&resolved, &addresses);
    assert_true(strlist_has(&addresses, "127.0.0.1:5432"));
    assert_int_equal(endpoint_add("/proc/self/root/proc/not-yet/*", &resolved, &error), 0);
    assert_true(strlist_has(&resolved, "/proc/not-yet/*"));
}

static void a_name_opens_itself_alone(void **state)
{
    char *items[] = {"API.test.:443", "*.mirror.test", "10.0.0.0/8:80", "80", "/run/a", NULL};
    const struct strlist entries = {items, ARRAY_SIZE(items) - 1};

    (void)state;
    assert_true(hosts_allow_name(&entries, "api.test", 443));
    assert_false(hosts_allow_name(&entries, "api.test", 80));
    assert_false(hosts_allow_name(&entries, "eu.api.test", 443));
    assert_true(hosts_allow_name(&entries, "a.b.mirror.test", 8443));
    assert_false(hosts_allow_name(&entries, "mirror.test", 443));
    assert_false(hosts_allow_name(&entries, "amirror.test", 443));
    assert_true(hosts_allow_name(&entries, "10.1.2.3", 80));
    assert_false(hosts_allow_name(&entries, "10.1.2.3", 443));
    assert_false(hosts_allow_name(&entries, "11.1.2.3", 80));
}

/* Each guard holds its own copy in kernel memory. */
static void socket_globs_make_a_small_table(void **state)
{
    AUTO_STRLIST struct strlist globs = {0};
    struct policy_table table;
    struct error error;

    (void)state;
    for (int i = 0; i < 20; i++)
        strlist_push(&globs, xasprintf("/run/user/*/%c-socket-*", 'a' + i));
    assert_int_equal(names_compile(setting_find("connect.allow"), &globs, &table, &error), 0);
    free(table.words);
    assert_in_range(table.count, 1, 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_and_ranges),
        cmocka_unit_test(a_range_ends_at_its_bit),
        cmocka_unit_test(what_is_malformed_is_named),
        cmocka_unit_test(names_and_links_are_resolved),
        cmocka_unit_test(a_name_opens_itself_alone),
        cmocka_unit_test(socket_globs_make_a_small_table),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
