#include "base/file.h"

#include <fcntl.h>
#include <string.h>

#include "base/alloc.h"

int file_read_fd(int fd, size_t limit, struct text *content)
{
    char chunk[16384];

    for (;;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)));

        if (count < 0)
            return -errno;
        text_add_bytes(content, chunk, count);
        if (content->length > limit)
            return -EFBIG;
        if (count == 0)
            return 0;
    }
}

int file_read(const char *path, size_t limit, struct text *content)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

    return fd < 0 ? -errno : file_read_fd(fd, limit, content);
}

int file_write_all(int fd, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, count - done));

        if (written < 0)
            return -errno;
        done += written;
    }
    return 0;
}

int file_write_at(int dir, const char *name, const char *content)
{
    AUTO_CLOSE int fd = openat(dir, name, O_WRONLY | O_CLOEXEC);

    return fd < 0 ? -errno : file_write_all(fd, content, strlen(content));
}

int file_list(const char *path, struct strlist *names)
{
    AUTO_CLOSEDIR DIR *dir = opendir(path);

    if (!dir)
        return -errno;
    for (struct dirent *entry; (entry = readdir(dir));)
        if (!same_string(entry->d_name, ".") && !same_string(entry->d_name, ".."))
            strlist_add(names, entry->d_name);
    strlist_sort(names);
    return 0;
}

bool path_within(const char *path, const char *root)
{
    size_t length = strlen(root);

    return starts_with(path, root) && (length == 1 || !path[length] || path[length] == '/');
}

char *path_join(const char *dir, const char *name)
{
    name += strspn(name, "/");
    return xasprintf("%s%s%s", dir, !*name || ends_with(dir, "/") ? "" : "/", name);
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');

    return xstrndup(path, slash && slash > path ? (size_t)(slash - path) : 1);
}

char *path_from(const char *dir, const char *path)
{
    return *path == '/' ? xstrdup(path) : path_join(dir, path);
}

char *path_future(const char *path)
{
    char *real = realpath(path, NULL);
    AUTO_FREE char *parent = real ? NULL : path_parent(path);
    AUTO_FREE char *real_parent = real ? NULL : path_future(parent);

    return real ?: path_join(real_parent, basename(path));
}
