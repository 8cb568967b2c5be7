#include "subjects/git/git_files.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

#define GIT_FILE_LIMIT (4 << 20)

static int unless_missing(int r, const char *path, struct error *error)
{
    if (r >= 0 || r == -ENOENT || r == -ENOTDIR)
        return 0;
    return error_set(error, r, "cannot read %s: %s", path, strerror(-r));
}

int git_read_file(const char *directory, const char *name, struct text *content,
                  struct error *error)
{
    AUTO_FREE char *path = path_join(directory, name);
    struct stat status;
    int r = stat(path, &status) < 0 ? -errno : 0;

    if (r == 0 && S_ISREG(status.st_mode))
        r = file_read(path, GIT_FILE_LIMIT, content);
    return unless_missing(r, path, error);
}

int git_list_directory(const char *directory, struct strlist *names, struct error *error)
{
    return unless_missing(file_list(directory, names), directory, error);
}

int git_resolve(const char *directory, const char *path, char **real, struct error *error)
{
    AUTO_FREE char *joined = path_from(directory, path);

    *real = realpath(joined, NULL);
    return unless_missing(*real ? 0 : -errno, joined, error);
}

int git_follow_pointer(const char *directory, const char *name, const char *prefix, char **real,
                       struct error *error)
{
    AUTO_TEXT struct text content = {0};
    int r = git_read_file(directory, name, &content, error);

    *real = NULL;
    if (r < 0 || !content.data || !starts_with(content.data, prefix))
        return r;
    content.data[strcspn(content.data, "\r\n")] = '\0';
    return git_resolve(directory, content.data + strlen(prefix), real, error);
}
