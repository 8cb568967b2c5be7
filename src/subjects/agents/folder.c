#include "subjects/agents/folder.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "subjects/agents/settings.h"
#include "sys/user.h"

#define CURSOR "cursor"

/* Of one size, so that one write replaces it. */
struct cursor {
    struct log_position position;
    char guard[LG_NAME_MAX + 1];
};

int folder_choose(struct spec *spec, struct error *error)
{
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);

    if (!self)
        return error_errno(error, "cannot find this program's own path");
    /* With a dot, it outlasts `rm -r $TMPDIR/` and a star. */
    values_set(&spec->values, &agent_folder_setting, path_join(spec->temp, ".liveguard"));
    strlist_push(&spec->variables, folder_fill_in(spec, FOLDER_VARIABLE "=" FOLDER_MARK));
    strlist_push(&spec->variables, xasprintf("LIVEGUARD_BPF=%s", self));
    return 0;
}

char *folder_fill_in(const struct spec *spec, const char *text)
{
    struct text filled = {0};

    for (const char *mark; (mark = strstr(text, FOLDER_MARK)); text = mark + strlen(FOLDER_MARK))
        text_addf(&filled, "%.*s%s", (int)(mark - text), text, TEXT_OF(spec, agent_folder));
    text_add(&filled, text);
    return text_take(&filled);
}

static int write_file(const char *folder, const char *name, const void *bytes, size_t count,
                      struct error *error)
{
    AUTO_FREE char *path = path_join(folder, name);

    /* If one of these fails, so does the open. */
    for (char *slash = path + strlen(folder); (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }

    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    int r = fd < 0 ? -errno : file_write_all(fd, bytes, count);

    return r < 0 ? error_set(error, r, "cannot write %s: %s", path, strerror(-r)) : 0;
}

static int write_files(const struct spec *spec, const char *folder, struct error *error)
{
    /* An earlier guard of this name may have left events in the log. */
    struct cursor cursor = {.position = {spec->log_file, spec->log_offset}};
    int r = 0;

    strlist_for_each(pair, VALUES(spec, agent_files)) {
        AUTO_FREE char *name = xstrndup(pair, strcspn(pair, "="));
        const char *text = pair + strlen(name) + 1;

        if (r == 0)
            r = write_file(folder, name, text, strlen(text), error);
    }
    snprintf(cursor.guard, sizeof(cursor.guard), "%s", spec->name);
    return r < 0 ? r : write_file(folder, CURSOR, &cursor, sizeof(cursor), error);
}

int folder_create(const struct spec *spec, struct error *error)
{
    const char *folder = TEXT_OF(spec, agent_folder);
    AUTO_USER struct user user = {0};

    if (!folder)
        return 0;
    user_by_id(spec->uid, &user);
    user.gid = spec->gid;

    int r = user_borrow(&user, error);

    if (r == 0)
        r = write_files(spec, folder, error);
    user_return(&user);
    return r;
}

int cursor_open(const char *folder, struct log_reader *reader, struct error *error)
{
    AUTO_FREE char *path = path_join(folder, CURSOR);
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CLOEXEC);
    struct cursor cursor;

    /* An agent runs the hooks of parallel tools at once. */
    if (fd < 0 || flock(fd, LOCK_EX) < 0)
        return error_errno(error, "cannot open %s", path);
    if (pread(fd, &cursor, sizeof(cursor), 0) != sizeof(cursor) || cursor.guard[LG_NAME_MAX] ||
        spec_check_name(cursor.guard, error) < 0)
        return error_set(error, EINVAL, "%s is damaged", path);
    *reader = log_reader_at(cursor.guard, cursor.position);
    return take_fd(&fd);
}

int cursor_save(int cursor, const struct log_reader *reader, struct error *error)
{
    return pwrite(cursor, &reader->position, sizeof(reader->position), 0) < 0
               ? error_errno(error, "cannot note how far the log is read")
               : 0;
}
