#include "subjects/work/version.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/file.h"
#include "hash.h"

#define CHUNK 65536

static uint64_t nanoseconds(struct timespec time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static void from_status(const struct stat *status, struct version *version)
{
    uint64_t look = lg_name_step(status->st_ino, status->st_mode);

    if (S_ISDIR(status->st_mode)) {
        *version = (struct version){.stamp = look};
    } else if (S_ISREG(status->st_mode) || S_ISLNK(status->st_mode)) {
        look = lg_name_step(lg_name_step(look, status->st_size), nanoseconds(status->st_mtim));
        *version = (struct version){.size = status->st_size,
                                    .stamp = lg_name_step(look, nanoseconds(status->st_ctim))};
    } else {
        return;
    }
    version->mode = status->st_mode;
    version->uid = status->st_uid;
    version->gid = status->st_gid;
    version->look = look | 1;
}

int version_of_path(const char *path, struct version *version)
{
    struct stat status;

    *version = (struct version){0};
    if (lstat(path, &status) < 0)
        return errno == ENOENT || errno == ENOTDIR ? 0 : -errno;
    from_status(&status, version);
    return 0;
}

int version_open_content(int directory, const char *name)
{
    char target[PATH_MAX];
    int file = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (file >= 0 || errno != ELOOP)
        return file < 0 ? -errno : file;

    ssize_t length = readlinkat(directory, name, target, sizeof(target));
    AUTO_CLOSE int text = length < 0 ? -1 : memfd_create("symlink", MFD_CLOEXEC);
    int r = text < 0 ? -errno : file_write_all(text, target, length);

    return r < 0 ? r : take_fd(&text);
}

int version_hash(int content, uint8_t id[VERSION_ID_BYTES])
{
    XXH3_state_t *state = must_exist(XXH3_createState());
    XXH128_canonical_t digest;
    char chunk[CHUNK];
    ssize_t count;

    XXH3_128bits_reset(state);
    for (off_t at = 0; (count = pread(content, chunk, sizeof(chunk), at)) > 0; at += count)
        XXH3_128bits_update(state, chunk, count);

    int r = count < 0 ? -errno : 0;

    XXH128_canonicalFromHash(&digest, XXH3_128bits_digest(state));
    XXH3_freeState(state);
    memcpy(id, digest.digest, VERSION_ID_BYTES);
    return r;
}

bool version_is_copied(const struct version *version)
{
    return memcmp(version->id, (uint8_t[VERSION_ID_BYTES]){0}, VERSION_ID_BYTES) != 0;
}

bool version_equals(const struct version *one, const struct version *other)
{
    return one->mode == other->mode && memcmp(one->id, other->id, VERSION_ID_BYTES) == 0;
}

bool version_is_at(const struct version *version, const char *path)
{
    struct version now;

    version_of_path(path, &now);
    if (now.mode != version->mode || now.size != version->size)
        return false;
    if (now.stamp == version->stamp || S_ISDIR(now.mode))
        return true;

    AUTO_CLOSE int content = version_open_content(AT_FDCWD, path);

    return content >= 0 && version_hash(content, now.id) == 0 && version_equals(&now, version);
}

char *version_hex(const struct version *version)
{
    static const char digits[] = "0123456789abcdef";
    char *hex = xcalloc(2 * VERSION_ID_BYTES + 1, 1);

    for (size_t i = 0; i < VERSION_ID_BYTES; i++) {
        hex[2 * i] = digits[version->id[i] >> 4];
        hex[2 * i + 1] = digits[version->id[i] & 0xf];
    }
    return hex;
}
