#include "spec/hashes.h"

#include <string.h>

__u64 hash_text(const char *text, size_t length)
{
    __u64 hash = LG_TEXT_SEED;

    for (size_t i = 0; i < length; i++)
        hash = lg_text_step(hash, text[i]);
    return hash;
}

__u64 hash_name(const char *name, size_t length)
{
    __u64 hash = LG_TEXT_SEED, word;

    /* A copy of constant size is one load. */
    for (; length >= sizeof(word); name += sizeof(word), length -= sizeof(word)) {
        memcpy(&word, name, sizeof(word));
        hash = lg_name_step(hash, word);
    }
    word = 0;
    memcpy(&word, name, length);
    return lg_name_step(hash, word);
}

__u64 hash_inner_path(__u32 device, const char *inner, __u32 *slot)
{
    __u64 hash = lg_place_root(device);

    *slot = lg_filter_root_slot(device);
    for (const char *name = inner + 1; *name; name += strspn(name, "/")) {
        size_t length = strcspn(name, "/");
        __u64 first_word = 0;

        memcpy(&first_word, name, length < sizeof(first_word) ? length : sizeof(first_word));
        hash = lg_place_child(hash, hash_name(name, length));
        *slot = lg_filter_slot(first_word, length);
        name += length;
    }
    return hash;
}

__u64 hash_place(const struct mounts *mounts, const char *path)
{
    const struct mount *mount = mounts_find(mounts, path);
    AUTO_FREE char *inner = mount ? mount_inner_path(mount, path) : NULL;

    return inner ? hash_inner_path(mount->device, inner, &(__u32){0}) : 0;
}

__u64 hash_whole_name(const char *name)
{
    return hash_name(name, strlen(name));
}
