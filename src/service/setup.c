#include "service/setup.h"

#include <fcntl.h>
#include <grp.h>
#include <string.h>
#include <sys/stat.h>

#include "base/embed.h"
#include "base/file.h"
#include "guard/create.h"
#include "kernel/idle.h"
#include "service/members.h"
#include "sys/command.h"

#define SOCKET_UNIT "liveguard-bpf.socket"
#define SERVICE_UNIT "liveguard-bpf.service"
#define OWN_UNITS "/etc/systemd/system/"
#define PACKAGED_UNITS "/usr/lib/systemd/system/"
/* The units name it. */
#define PACKAGED_PROGRAM "/usr/bin/liveguard-bpf"
#define COPY "/usr/local/libexec/liveguard-bpf"

EMBED(socket_unit, "src/service/" SOCKET_UNIT)
EMBED(service_unit, "src/service/" SERVICE_UNIT)

/* A running service goes on with the file that it has. */
static int replace_file(const char *path, const struct text *content, mode_t mode,
                        struct error *error)
{
    AUTO_FREE char *staged = xasprintf("%s.new", path);
    AUTO_FREE char *parent = path_parent(path);

    mkdir(parent, 0755);
    unlink(staged);

    AUTO_CLOSE int fd = open(staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

    if (fd >= 0 && file_write_all(fd, content->data, content->length) == 0 && fsync(fd) == 0 &&
        rename(staged, path) == 0)
        return 0;

    int r = error_errno(error, "cannot write %s", path);

    unlink(staged);
    return r;
}

/* Whoever could replace it would be root at the next call. The path goes into a unit unquoted. */
static bool can_run_in_place(const char *program)
{
    AUTO_FREE char *at = xstrdup(program);
    struct stat status;

    for (; !same_string(at, "/"); replace_string(&at, path_parent(at)))
        if (stat(at, &status) < 0 || status.st_uid != 0 || status.st_mode & (S_IWGRP | S_IWOTH))
            return false;
    return !program[strspn(program, ALNUM "/._-")] &&
           (path_within(program, "/usr") || path_within(program, "/opt"));
}

static int copy_program(struct error *error)
{
    AUTO_TEXT struct text bytes = {0};
    int r = file_read("/proc/self/exe", SIZE_MAX, &bytes);

    if (r < 0)
        return error_set(error, r, "cannot read this program: %s", strerror(-r));
    notice("the service runs a copy in %s, so repeat `setup` after an upgrade", COPY);
    return replace_file(COPY, &bytes, 0755, error);
}

static int write_unit(const char *path, const char *unit, const char *program, struct error *error)
{
    const char *named = strstr(unit, PACKAGED_PROGRAM);
    AUTO_TEXT struct text text = {0};

    if (named)
        text_addf(&text, "%.*s%s", (int)(named - unit), unit, program);
    text_add(&text, named ? named + strlen(PACKAGED_PROGRAM) : unit);
    return replace_file(path, &text, 0644, error);
}

static int remove_files(struct error *error)
{
    static const char *const files[] = {OWN_UNITS SOCKET_UNIT, OWN_UNITS SERVICE_UNIT, COPY};

    array_for_each(file, files, ARRAY_SIZE(files))
        if (access(*file, F_OK) == 0 && unlink(*file) < 0)
            return error_errno(error, "cannot remove %s", *file);
    return 0;
}

static int install_files(struct error *error)
{
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    const char *program = self && can_run_in_place(self) ? self : COPY;

    if (same_string(program, PACKAGED_PROGRAM) && access(PACKAGED_UNITS SERVICE_UNIT, F_OK) == 0)
        return remove_files(error);

    int r = program == self ? 0 : copy_program(error);

    if (r == 0)
        r = write_unit(OWN_UNITS SOCKET_UNIT, socket_unit, program, error);
    return r < 0 ? r : write_unit(OWN_UNITS SERVICE_UNIT, service_unit, program, error);
}

static int prepare(struct error *error)
{
    if (geteuid() != 0)
        return error_set(error, EPERM, "this needs root.\n  Run it again with sudo.");
    if (access("/run/systemd/system", F_OK) < 0)
        return error_set(error, ENOENT,
                         "the service needs systemd.\n  Without it, `run` calls sudo.");
    umask(022);
    setenv("PATH", "/usr/sbin:/usr/bin:/sbin:/bin", true);
    return 0;
}

int setup_install(const char *user, struct error *error)
{
    /* Before any change, since this shows whether the machine can enforce. */
    if (prepare(error) < 0 || guards_preload(error) < 0 || install_files(error) < 0 ||
        (!getgrnam(MEMBERS_GROUP) &&
         COMMAND_RUN(error, "groupadd", "--system", MEMBERS_GROUP) < 0) ||
        (user && COMMAND_RUN(error, "gpasswd", "--add", (char *)user, MEMBERS_GROUP) < 0) ||
        COMMAND_RUN(error, "systemctl", "enable", "--quiet", SOCKET_UNIT, SERVICE_UNIT) < 0 ||
        COMMAND_RUN(error, "systemctl", "start", SOCKET_UNIT) < 0)
        return -EIO;
    return COMMAND_RUN(error, "systemctl", "restart", SERVICE_UNIT);
}

int setup_remove_member(const char *user, struct error *error)
{
    return prepare(error) ?: COMMAND_RUN(error, "gpasswd", "--delete", (char *)user, MEMBERS_GROUP);
}

int setup_remove(struct error *error)
{
    bool has_units =
        access(OWN_UNITS SERVICE_UNIT, F_OK) == 0 || access(PACKAGED_UNITS SERVICE_UNIT, F_OK) == 0;

    if (prepare(error) < 0 ||
        (has_units && COMMAND_RUN(error, "systemctl", "disable", "--quiet", "--now", SOCKET_UNIT,
                                  SERVICE_UNIT) < 0) ||
        remove_files(error) < 0 || COMMAND_RUN(error, "systemctl", "daemon-reload") < 0 ||
        (getgrnam(MEMBERS_GROUP) && COMMAND_RUN(error, "groupdel", MEMBERS_GROUP) < 0))
        return -EIO;
    return idle_unload(error);
}
