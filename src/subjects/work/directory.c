#include "subjects/work/directory.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "subjects/work/sorting.h"

#define LONG_LIST_BYTES 4096
/* The entries for . and .. */
#define DOTS_BYTES 48

static bool is_directory(DIR *listing, const struct dirent *entry)
{
    struct stat status;

    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

/* These file systems count a directory's directories in its links, so a long list can go unread. */
static bool skim_leaf(int fd, struct directory *directory)
{
    char entries[3 * sizeof(struct dirent64)];
    struct statfs system;
    struct stat status;

    if (fstat(fd, &status) < 0 || status.st_nlink != 2 || status.st_size <= LONG_LIST_BYTES ||
        fstatfs(fd, &system) < 0 ||
        (system.f_type != EXT4_SUPER_MAGIC && system.f_type != XFS_SUPER_MAGIC &&
         system.f_type != TMPFS_MAGIC))
        return false;
    directory->is_cache = faccessat(fd, CACHE_TAG, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    directory->is_repository = faccessat(fd, ".git", F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    directory->is_empty = getdents64(fd, entries, sizeof(entries)) <= DOTS_BYTES;
    return true;
}

int directory_read(const char *path, bool wants_files, struct directory *directory)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? 0 : -errno;

    AUTO_CLOSEDIR DIR *listing = must_exist(fdopendir(fd));

    if (!wants_files && skim_leaf(fd, directory))
        return 0;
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
