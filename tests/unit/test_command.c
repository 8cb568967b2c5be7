#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "sys/command.h"

#define SHELL(script) ((char *[]){"sh", "-c", script, NULL})

static void output_and_complaints_stay_apart(void **state)
{
    AUTO_TEXT struct text output = {0};
    AUTO_TEXT struct text complaints = {0};
    struct launch launch = {.argv = SHELL("printf 'a\\0b'; echo wrong >&2; exit 3"),
                            .complaints = &complaints};

    (void)state;
    assert_int_equal(command_capture(launch, &output), 3);
    assert_int_equal(output.length, 3);
    assert_memory_equal(output.data, "a\0b", 3);
    assert_string_equal(complaints.data, "wrong\n");
}

static void it_gets_the_given_place_and_variables_and_no_input(void **state)
{
    AUTO_TEXT struct text output = {0};
    struct launch launch = {.argv = SHELL("pwd; echo $GIVEN$HOME; readlink /proc/self/fd/0"),
                            .variables = (char *[]){"GIVEN=1", NULL},
                            .directory = "/"};

    (void)state;
    assert_non_null(freopen("/dev/zero", "r", stdin));
    assert_int_equal(command_capture(launch, &output), 0);
    assert_string_equal(output.data, "/\n1\n/dev/null\n");
}

static void a_missing_program_is_no_exit_status(void **state)
{
    AUTO_TEXT struct text output = {0};
    struct launch launch = {.argv = (char *[]){"/no/such/program", NULL}};

    (void)state;
    assert_int_equal(command_capture(launch, &output), -ENOENT);
}

static void an_ignored_sigchld_hides_no_status_and_stays_ignored(void **state)
{
    struct error error;

    (void)state;
    signal(SIGCHLD, SIG_IGN);
    assert_int_equal(COMMAND_RUN(&error, "sh", "-c", "exit 0"), 0);
    assert_int_equal(COMMAND_RUN(&error, "sh", "-c", "exit 1"), -EIO);
    assert_true(signal(SIGCHLD, SIG_DFL) == SIG_IGN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_and_complaints_stay_apart),
        cmocka_unit_test(it_gets_the_given_place_and_variables_and_no_input),
        cmocka_unit_test(a_missing_program_is_no_exit_status),
        cmocka_unit_test(an_ignored_sigchld_hides_no_status_and_stays_ignored),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
