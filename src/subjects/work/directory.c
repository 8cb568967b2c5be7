#include "subjects/work/directory.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "subjects/work/sorting.h"

static bool is_directory(DIR *listing, const struct dirent *entry)
{
    struct stat status;

    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

int directory_read(const char *path, bool wants_files, struct directory *directory)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? 0 : -errno;

    AUTO_CLOSEDIR DIR *listing = must_exist(fdopendir(fd));

    directory->is_empty = true;
    for (struct dirent *entry; (errno = 0, entry = readdir(listing));) {
        const char *name = entry->d_name;

        if (*name == '.' && (same_string(name, ".") || same_string(name, "..")))
            continue;
        directory->is_empty = false;
        directory->is_cache |= *name == *CACHE_TAG && same_string(name, CACHE_TAG);
        if (*name == '.' && same_string(name, ".git"))
            directory->is_repository = true;
        else if (is_directory(listing, entry))
            strlist_push(&directory->directories, path_join(path, name));
        else if (wants_files)
            strlist_push(&directory->files, path_join(path, name));
    }
    return errno == ENOENT ? 0 : -errno;
}

void directory_free(struct directory *directory)
{
    strlist_free(&directory->directories);
    strlist_free(&directory->files);
}
