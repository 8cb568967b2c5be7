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
#include "subjects/git/checkout.h"
#include "subjects/git/git_config.h"
#include "subjects/git/git_words.h"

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
    put(*state, "tree/a #1/.gitmodules", "[submodule \"b\"]\npath = inner");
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

static void test_a_bare_repository_has_no_main_worktree(void **state)
{
    put(*state, "tree/.git", "gitdir: ../main/.git/worktrees/w");
    put(*state, "main/.git/worktrees/w/commondir", "../..");
    put(*state, "main/.git/config", "[core]\nbare");
    assert_survey(*state, "tree", "tree/.git,main/.git/worktrees/w,main/.git");
}

static void test_what_cannot_be_read_is_an_error(void **state)
{
    AUTO_FREE char *root = path_join(*state, "tree");
    AUTO_FREE char *link = path_join(root, ".git");
    AUTO_CHECKOUT struct checkout checkout = {0};
    struct error error;

    put(*state, "tree/file", "");
    assert_int_equal(symlink(".git", link), 0);
    assert_int_equal(checkout_survey(root, &checkout, &error), -ELOOP);
    assert_non_null(strstr(error.text, link));
}

static void test_includes_are_followed_but_are_not_the_files_own(void **state)
{
    CLEANUP(git_listings_free) struct git_listings listings = {0};
    const struct git_listing *config;
    struct error error;

    put(*state, "HEAD", "ref: refs/heads/main\n");
    put(*state, "objects/.keep", "");
    put(*state, "refs/.keep", "");
    put(*state, "config", "[core]\nworktree = gone\n[include]\npath = one");
    put(*state, "one", "[includeIf \"gitdir:/\"]\npath = deep/two");
    put(*state, "deep/two", "[include]\npath = missing\n[a]\nb = c");
    assert_int_equal(git_config_of_repository(&listings, *state, &config, &error), 0);
    assert_string_equal(git_config_find(&config->all, "a.b")->value, "c");
    assert_int_equal(config->own.count, 2);
}

static void test_includes_in_a_circle_end(void **state)
{
    CLEANUP(git_listings_free) struct git_listings listings = {0};
    const struct git_listing *config;
    struct error error;

    put(*state, "config", "[include]\npath = config");
    assert_int_equal(git_config_of_repository(&listings, *state, &config, &error), -EIO);
    assert_non_null(strstr(error.text, "include depth"));
}

static void test_config_syntax(void **state)
{
    CLEANUP(git_listings_free) struct git_listings listings = {0};
    const struct git_listing *config;
    AUTO_TEXT struct text listing = {0};
    struct error error;

    put(*state, "config",
        "\xef\xbb\xbf[Core] Bare\r\n# no = 1\r\n[a \"B.\\\"c\"]\r\n"
        "  k = \" x;\" y\\\r\n z\\t ; why\r\n[old.Style]\nempty =\n");
    assert_int_equal(git_config_of_repository(&listings, *state, &config, &error), 0);
    array_for_each(setting, config->own.items, config->own.count)
        text_addf(&listing, "%s=%s|", setting->key, setting->value ?: "none");
    assert_string_equal(listing.data, "core.bare=none|a.B.\"c.k= x; y z\t|old.style.empty=|");
}

static void run_in(const char *folder, const char *script)
{
    AUTO_FREE char *command = xasprintf("cd %s && %s", folder, script);

    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c) */
}

static void test_submodules_are_known_during_a_conflict(void **state)
{
    put(*state, "tree/.gitmodules", "[submodule \"a\"]\npath = a\n");
    put(*state, "tree/a/file", "");
    run_in(
        *state,
        "cd tree && git init -q && git add . && git -c user.name=n -c user.email=e commit -qm m");
    put(*state, "tree/.gitmodules", "<<<<<<< HEAD\n[submodule \"a\"]\npath = a\n=======\n");
    assert_survey(*state, "tree,tree/a", "tree/.git,tree/a/.git");
}

static void test_git_is_asked_once_about_each_file(void **state)
{
    AUTO_FREE char *before = xstrdup(getenv("PATH"));
    AUTO_FREE char *path = xasprintf("%s/bin:%s", (char *)*state, before);

    put(*state, "bin/git",
        "#!/bin/sh\necho \"$GIT_CONFIG_COUNT\" >>\"$0.calls\"\nPATH=${PATH#*:} exec git \"$@\"");
    put(*state, "tree/.git", "gitdir: ../main/.git/worktrees/w");
    put(*state, "tree/.gitmodules", "[submodule \"a\"]\npath = a\nurl = u\n");
    put(*state, "tree/a/.git", "gitdir: ../../main/.git/modules/a");
    put(*state, "main/.git/worktrees/w/commondir", "../..");
    put(*state, "main/.git/config", "[core]\nbare");
    put(*state, "main/.git/modules/a/config", "[remote \"origin\"]\nurl = u");
    run_in(*state, "chmod +x bin/git");
    setenv("PATH", path, true);
    setenv("GIT_CONFIG_COUNT", "leaked", true);
    assert_survey(*state, "tree,tree/a",
                  "tree/.git,main/.git/worktrees/w,main/.git,tree/a/.git,main/.git/modules/a");
    unsetenv("GIT_CONFIG_COUNT");
    setenv("PATH", before, true);
    run_in(*state, "printf '\\n\\n\\n' | cmp - bin/git.calls");
}

static void test_hashes_see_only_what_matters(void **state __attribute__((unused)))
{
    static const struct {
        enum lg_git_text kind;
        bool same;
        const char *one, *other;
    } pairs[] = {
        {LG_GIT_KEY, true, "Core.hooksPath", "core.hookspath"},
        {LG_GIT_KEY, true, "URL.a.B.InsteadOf", "url.a.B.insteadof"},
        {LG_GIT_KEY, false, "url.a.B.insteadof", "url.a.b.insteadof"},
        {LG_GIT_WORD, true, "--type=bool", "--type="},
        {LG_GIT_WORD, false, "--dry-run please", "--dry-run"},
        {LG_GIT_VALUE, false, "a=b", "a=B"},
        {LG_GIT_DESTINATION, true, "https://me:secret@host/a/b/", "git@host:a/b"},
        {LG_GIT_DESTINATION, true, "file:///srv//r", "/srv/r"},
        {LG_GIT_DESTINATION, false, "/one/@x/r", "/other/@x/r"},
        {LG_GIT_DESTINATION, false, "/one///r", "/other///r"},
        {LG_GIT_DESTINATION, false, "host:a/b", "host:ab"},
        {LG_GIT_DESTINATION, false, "/origin", "origin"},
    };

    for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
        if ((git_hash(pairs[i].kind, pairs[i].one) == git_hash(pairs[i].kind, pairs[i].other)) !=
            pairs[i].same)
            fail_msg("%s and %s", pairs[i].one, pairs[i].other);
}

static void test_no_word_has_two_meanings(void **state __attribute__((unused)))
{
    size_t count;
    AUTO_FREE struct git_word *words = git_words_compile(&count);

    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(words[i].hash, words[j].hash);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(test_a_linked_worktree),
        IN_FOLDER(test_submodules_however_they_are_spelt),
        IN_FOLDER(test_every_worktree_belongs_to_it),
        IN_FOLDER(test_a_bare_repository_has_no_main_worktree),
        IN_FOLDER(test_what_cannot_be_read_is_an_error),
        IN_FOLDER(test_includes_in_a_circle_end),
        IN_FOLDER(test_includes_are_followed_but_are_not_the_files_own),
        IN_FOLDER(test_config_syntax),
        IN_FOLDER(test_submodules_are_known_during_a_conflict),
        IN_FOLDER(test_git_is_asked_once_about_each_file),
        cmocka_unit_test(test_no_word_has_two_meanings),
        cmocka_unit_test(test_hashes_see_only_what_matters),
    };

    setenv("GIT_CONFIG_NOSYSTEM", "1", true);
    setenv("GIT_CONFIG_GLOBAL", "/dev/null", true);
    unsetenv("GIT_DIR");
    unsetenv("GIT_WORK_TREE");
    unsetenv("GIT_INDEX_FILE");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
