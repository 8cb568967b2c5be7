/* What the front says a command would destroy, against what the real git then destroys. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <wordexp.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/git/front/alias.h"
#include "subjects/git/front/losses.h"
#include "sys/temp.h"

static char scratch[] = "/tmp/git-losses-XXXXXX";
static struct text table;
static char *script;

static bool step(const char *name, const char *argument)
{
    int status = -1;
    pid_t shell;

    assert_int_equal(
        posix_spawn(&shell, script, NULL, NULL, (char **)WORDS(script, name, argument), environ),
        0);
    waitpid(shell, &status, 0);
    return status == 0;
}

static char *find_losses(const char *command)
{
    CLEANUP(git_call_free) struct git_call call = {.program = xstrdup("git")};
    AUTO_STRLIST struct strlist lost = {0};
    AUTO_TEXT struct text names = {0};
    wordexp_t words;

    assert_int_equal(wordexp(command, &words, WRDE_NOCMD), 0);
    git_call_prepend(&call, (char **)WORDS("-C", "case/tree"));
    git_call_prepend(&call, words.we_wordv);
    wordfree(&words);
    alias_expand(&call);

    bool pushes = same_string(call.command.items[0], "push");

    if ((pushes ? losses_at_remote(&call, &lost) : losses_in_checkout(&call, &lost)) < 0)
        return xstrdup("?");
    strlist_for_each(name, &lost)
        text_addf(&names, "%s%s", names.length ? " " : "", name);
    return xstrdup(lost.count ? names.data : "-");
}

static bool case_holds(char *row)
{
    const char *setup = strsep(&row, "\t"), *command = strsep(&row, "\t");
    bool is_cautious = *row == '~', is_prepared = step("prepare", setup);
    AUTO_FREE char *found = find_losses(command);
    bool destroys = step("destroys", command);

    if (is_prepared && same_string(found, row + is_cautious) &&
        (is_cautious || *row == '?' || destroys == (*row != '-')))
        return true;
    print_error("%s%s | git %s: expected %s, found %s, and git destroyed %s\n", setup,
                is_prepared ? "" : " (failed)", command, row, found,
                destroys ? "something" : "nothing");
    return false;
}

static void each_case_is_found_as_git_then_acts(void **state __attribute__((unused)))
{
    int cases = 0, wrong = 0;

    assert_true(step("make", NULL));
    for (char *rest = table.data, *row; (row = strsep(&rest, "\n"));)
        if (*row && *row != '#') {
            cases++;
            wrong += !case_holds(row);
        }
    assert_true(cases > 0);
    assert_int_equal(wrong, 0);
}

static int enter_scratch(void **state __attribute__((unused)))
{
    static const char settings[] = "[user]\nname = Test\nemail = test@example.invalid\n";

    script = realpath("tests/cases/git-losses.sh", NULL);
    if (!script || file_read("tests/cases/git-losses.tsv", SIZE_MAX, &table) < 0 ||
        !mkdtemp(scratch) || chdir(scratch) < 0)
        return -1;
    /* A leaked GIT_DIR would aim these commands at a real repository. */
    for (char **variable = environ; *variable;) {
        AUTO_FREE char *name = xstrndup(*variable, strcspn(*variable, "="));

        if (!word_matches(name, "GIT_* XDG_* EDITOR VISUAL", 0) || unsetenv(name) < 0)
            variable++;
    }
    setenv("HOME", scratch, true);
    setenv("GIT_CONFIG_NOSYSTEM", "1", true);
    setenv("GIT_TEMPLATE_DIR", "", true);

    AUTO_FCLOSE FILE *config = fopen(".gitconfig", "we");

    return config && fputs(settings, config) >= 0 ? 0 : -1;
}

static int leave_scratch(void **state __attribute__((unused)))
{
    free(script);
    text_free(&table);
    return temp_remove(scratch, &(uint64_t){0}, &(struct error){0});
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_case_is_found_as_git_then_acts)};

    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
