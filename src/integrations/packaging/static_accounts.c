/*
 * Linked into the static program alone. A module that nsswitch.conf names, such as systemd's, would
 * crash it. So it uses those that glibc has built in, and asks getent about any other user.
 */
#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <nss.h>
#include <pwd.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define LAST_ID "4294967295"

/* The linker's --wrap leads the program's calls to the second of each pair. */
struct passwd *local_by_id(uid_t uid) __asm__("__real_getpwuid");
struct passwd *any_by_id(uid_t uid) __asm__("__wrap_getpwuid");
struct passwd *local_by_name(const char *name) __asm__("__real_getpwnam");
struct passwd *any_by_name(const char *name) __asm__("__wrap_getpwnam");
int take_local_groups(const char *name, gid_t first) __asm__("__real_initgroups");
int take_any_groups(const char *name, gid_t first) __asm__("__wrap_initgroups");

__attribute__((constructor)) static void load_no_module(void)
{
    __nss_configure_lookup("passwd", "files");
    __nss_configure_lookup("group", "files");
    __nss_configure_lookup("initgroups", "files");
    __nss_configure_lookup("hosts", "files dns");
}

/* Its output, or NULL if it did not run. */
static FILE *getent(const char *database, const char *key)
{
    char *argv[] = {"/usr/bin/getent", "--", (char *)database, (char *)key, NULL};
    posix_spawn_file_actions_t actions;
    int output = memfd_create("getent", MFD_CLOEXEC);
    pid_t child;

    if (output < 0)
        return NULL;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);

    int failure = posix_spawn(&child, *argv, &actions, NULL, argv, (char *[]){NULL});

    posix_spawn_file_actions_destroy(&actions);
    if (failure) {
        close(output);
        errno = failure;
        return NULL;
    }
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    lseek(output, 0, SEEK_SET);
    return fdopen(output, "r");
}

static struct passwd *from_getent(const char *key)
{
    FILE *answer = getent("passwd", key);
    struct passwd *account = answer ? fgetpwent(answer) : NULL;

    if (answer)
        fclose(answer);
    return account;
}

struct passwd *any_by_id(uid_t uid)
{
    char key[sizeof(LAST_ID)];

    snprintf(key, sizeof(key), "%u", uid);
    return local_by_id(uid) ?: from_getent(key);
}

struct passwd *any_by_name(const char *name)
{
    return local_by_name(name) ?: from_getent(name);
}

int take_any_groups(const char *name, gid_t first)
{
    if (local_by_name(name))
        return take_local_groups(name, first);

    static gid_t groups[NGROUPS_MAX];
    FILE *answer = getent("initgroups", name);
    char word[sizeof(LAST_ID)];
    size_t count = 1;

    if (!answer)
        return -1;
    *groups = first;
    /* The line starts with the name, which may have spaces in it. */
    fseek(answer, (long)strlen(name), SEEK_SET);
    while (count < NGROUPS_MAX && fscanf(answer, " %10[0-9]", word) == 1) {
        groups[count] = strtoul(word, NULL, 10);
        count += groups[count] != first;
    }
    fclose(answer);
    return setgroups(count, groups);
}
