#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "base/file.h"
#include "spec/checkout.h"

static int make_folder(void **state)
{
    char name[] = "/tmp/checkout-survey-XXXXXX";

    *state = mkdtemp(name) ? realpath(name, NULL) : NULL;
    return *state ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int type __attribute__((unused)), struct FTW *walk __attribute__((unused)))
{
    return remove(path);
}

static int remove_folder(void **state)
{
    AUTO_FREE char *folder = *state;

    return nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *folder, const char *name, const char *content)
{
    AUTO_FREE char *path = path_join(folder, name);

    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }

    FILE *file = fopen(path, "we");

    assert_non_null(file);
    fputs(content, file);
    fclose(file);
}

static void assert_names(const struct strlist *paths, const char *folder, const char *expected)
{
    AUTO_TEXT struct text names = {0};

    strlist_for_each(path, paths)
        text_addf(&names, "%s%s", names.length ? "," : "", path + strlen(folder) + 1);
    assert_string_equal(text_string(&names), expected);
}

static void assert_survey(const char *folder, const char *trees, const char *git_data)
{
    AUTO_FREE char *root = path_join(folder, "tree");
    AUTO_CHECKOUT struct checkout checkout = {0};
    struct error error;

    assert_int_equal(checkout_survey(root, &checkout, &error), 0);
    assert_names(&checkout.trees, folder, trees);
    assert_names(&checkout.git_data, folder, git_data);
}

static void test_a_linked_worktree(void **state)
{
    put(*state, "tree/.git", "gitdir: ../main/.git/worktrees/w\r\n");
    put(*state, "main/.git/worktrees/w/commondir", "../..\n");
    assert_survey(*state, "tree,main", "tree/.git,main/.git/worktrees/w,main/.git");
}

static void test_submodules_however_they_are_spelt(void **state)
{
    put(*state, "tree/.git/HEAD", "");
    put(*state, "tree/.gitmodules",
        "[submodule \"a\"]\r\n\tPath=\"a #1\" ; why\r\n\tpathx = x\r\n\tpath = ../outside\r\n"
        "\tpath = missing\r\n\tpath = .\r\n");
    put(*state, "tree/a #1/.gitmodules", "path = inner");
    put(*state, "tree/a #1/inner/file", "");
    put(*state, "tree/x/file", "");
    put(*state, "outside/file", "");
    assert_survey(*state, "tree,tree/a #1,tree/a #1/inner",
                  "tree/.git,tree/a #1/.git,tree/a #1/inner/.git");
}

static void test_every_worktree_belongs_to_it(void **state)
{
    put(*state, "tree/.git/worktrees/in/gitdir", "../../../in/.git\n");
    put(*state, "tree/.git/worktrees/out/gitdir", "../../../../out/.git\n");
    put(*state, "tree/in/.git", "");
    put(*state, "out/.git", "");
    assert_survey(*state, "tree,tree/in,out", "tree/.git,tree/in/.git,out/.git");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_a_linked_worktree, make_folder, remove_folder),
        cmocka_unit_test_setup_teardown(test_submodules_however_they_are_spelt, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(test_every_worktree_belongs_to_it, make_folder,
                                        remove_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
