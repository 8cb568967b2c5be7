/*
 * Linked into the static program alone. A module that nsswitch.conf names, such as systemd's, would
 * crash it. So it uses those that glibc has built in, and asks getent about any other user.
 */
#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <nss.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/command.h"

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

/* False, with errno set, if it did not run or did not find the key. */
static bool getent(const char *database, const char *key, struct text *answer)
{
    char *argv[] = {"/usr/bin/getent", "--", (char *)database, (char *)key, NULL};
    int r = command_capture((struct launch){.argv = argv, .variables = (char *[]){NULL}}, answer);

    errno = r > 0 ? ENOENT : -r;
    return r == 0;
}

static struct passwd *from_getent(const char *key)
{
    AUTO_TEXT struct text answer = {0};
    FILE *line = getent("passwd", key, &answer) ? fmemopen(answer.data, answer.length, "r") : NULL;
    struct passwd *account = line ? fgetpwent(line) : NULL;

    if (line)
        fclose(line);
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
    AUTO_TEXT struct text answer = {0};
    size_t count = 1;

    if (!getent("initgroups", name, &answer))
        return -1;
    *groups = first;
    /* The line starts with the name, which may have spaces in it. */
    text_consume(&answer, strnlen(name, answer.length));
    for (char *at = answer.data, *end; count < NGROUPS_MAX; at = end) {
        groups[count] = strtoul(at, &end, 10);
        if (end == at)
            break;
        count += groups[count] != first;
    }
    return setgroups(count, groups);
}
