#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "events/fleeting.h"
#include "subjects/files/entries.h"

#define PID 445

/* None of these paths exists. */
static void expect_entry(enum lg_file_op op, bool is_temporary, const char *path,
                         const char *expected)
{
    AUTO_FREE char *whole = xasprintf("/absent/home/%s", path);
    AUTO_FREE char *entry = ground_entry_for(&(struct refused_change){
        whole, "/absent/home", op, false, is_temporary, .program = "tool", .pid = PID});
    AUTO_FREE char *spelt = entry ? ground_spelling(entry, "/absent/home") : xstrdup("none");

    assert_string_equal(spelt, expected);
}

static void test_a_steady_name_stands_for_itself(void **state)
{
    static const char *const names[] = {"settings.json", "my-temp-notes.txt", "python3.11",
                                        "MyAppData",     "sqlite3.db",        "db-journal",
                                        "template",      "x86_64.conf",       "lock"};

    (void)state;
    array_for_each(name, names, ARRAY_SIZE(names)) {
        AUTO_FREE char *path = xasprintf("app/%s", *name);
        AUTO_FREE char *expected = xasprintf("~/%s", path);

        expect_entry(LG_OP_CREATE, false, path, expected);
        expect_entry(LG_OP_MKDIR, false, path, expected);
    }
}

static void test_a_lock_or_a_temporary_file_stands_for_another(void **state)
{
    (void)state;
    expect_entry(LG_OP_CREATE, true, ".gitconfig.lock", "~/.gitconfig");
    expect_entry(LG_OP_MKDIR, false, ".tool.json.lock", "~/.tool.json");
    expect_entry(LG_OP_CREATE, false, "app/a.json.tmp", "~/app/a.json");
    expect_entry(LG_OP_CREATE, false, "app/a.json.tmp.12", "~/app/a.json");
    expect_entry(LG_OP_CREATE, false, "app/a.json.445", "~/app/a.json");
    expect_entry(LG_OP_CREATE, false, "app/a.json.3095718264", "~/app/a.json");
    expect_entry(LG_OP_CREATE, true, "app/a.json.k3JxQa", "~/app/a.json");
}

static void test_a_random_name_needs_its_directory_unless_that_is_broad(void **state)
{
    (void)state;
    expect_entry(LG_OP_CREATE, true, "app/savewqertyui.tmp", "~/app");
    expect_entry(LG_OP_CREATE, true, "app/.a.json.k3JxQa", "~/app");
    expect_entry(LG_OP_CREATE, false, "app/log-445", "~/app");
    expect_entry(LG_OP_MKDIR, false, "app/tmpab_cdefg", "~/app");
    expect_entry(LG_OP_MKDIR, false, "app/tmp_objdir-incoming-abcdef", "~/app");
    expect_entry(LG_OP_MKDIR, false, "app/9f86d081-884c-4d65-9a2f-eaa0c55ad015", "~/app");
    expect_entry(LG_OP_CREATE, true, "tmpab_cdefg", "none");
    expect_entry(LG_OP_CREATE, true, ".config/tmpab_cdefg", "none");
}

static void test_no_entry_is_one_that_a_policy_would_refuse(void **state)
{
    (void)state;
    expect_entry(LG_OP_CREATE, false, "app/*.log", "none");
}

static void test_a_socket_loses_only_what_changes(void **state)
{
    static const char *const cases[][2] = {
        {"/tmp/supervisor.sock.440", "/tmp/supervisor.sock.*"},
        {"/run/app-445/control.445", "/run/app-*/control.*"},
        {"@/tmp/dbus-k3JxQa9BzT", "@/tmp/dbus-*"},
        {"/run/postgresql/.s.PGSQL.5432", "/run/postgresql/.s.PGSQL.5432"},
        {"/run/user/445/mongodb-27017.sock", "/run/user/445/mongodb-27017.sock"},
        {"/a [b]*", "/a \\[b]\\*"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_FREE char *glob = fleeting_socket_glob(cases[i][0], PID);

        assert_string_equal(glob, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_steady_name_stands_for_itself),
        cmocka_unit_test(test_a_lock_or_a_temporary_file_stands_for_another),
        cmocka_unit_test(test_a_random_name_needs_its_directory_unless_that_is_broad),
        cmocka_unit_test(test_no_entry_is_one_that_a_policy_would_refuse),
        cmocka_unit_test(test_a_socket_loses_only_what_changes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
