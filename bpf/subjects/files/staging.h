/*
 * A file is often replaced by a new one that was written beside it. So where write.allow names a
 * file, the job may make such companions, and do with them as it likes.
 */
#pragma once

#include "lib/file_call.h"
#include "lib/name.h"
#include "subjects/files/read_instead.h"

#define MADE_COMPANION MADE_OF_FILES
#define NAME_BYTES 256

enum companion {
    COMPANION_FILE = 1,
    COMPANION_LOCK,
};

struct stem_search {
    u64 name;
    u64 directory;
    u64 hash; /* of the whole words so far */
    u64 word;
    u32 guard;
    u32 found;
};

INLINE bool is_alphanumeric(u8 byte)
{
    return (u8)((byte | ('a' - 'A')) - 'a') <= 'z' - 'a' || (u8)(byte - '0') <= 9;
}

/* SQLite cannot read a database in WAL mode without NAME-wal and NAME-shm. */
INLINE bool is_wal_ending(u64 ending)
{
    return NAME_IS(ending, "-wal") || NAME_IS(ending, "-shm");
}

/* NAME.lock, NAME~, SQLite's files, and readline's NAME-PID.tmp; but no NAME-other. */
INLINE bool is_aids_ending(u64 ending)
{
    return (u8)ending == '.' || NAME_IS(ending, "~") || NAME_STARTS(ending, "-journa") ||
           is_wal_ending(ending) || ((u8)ending == '-' && (u8)((ending >> 8) - '0') <= 9);
}

static long stem_search_step(u32 index, struct stem_search *search)
{
    u64 rest = kernel_word(search->name + index);
    u8 byte = rest;

    if (byte && index > 0 && !is_alphanumeric(byte)) {
        u64 stem = lg_place_child(search->directory, lg_name_step(search->hash, search->word));
        u32 flags = mark_get(search->guard, LG_MARK_ANCHOR, stem);

        /* What is missing may yet turn out a directory, so it admits less. */
        if (flags & LG_ANCHOR_FILE || (flags & LG_ANCHOR_FILE_TO_BE && is_aids_ending(rest)) ||
            (is_wal_ending(rest) && reads_instead(search->guard, stem)))
            search->found = index;
    }
    search->word |= (u64)byte << index % 8 * 8;
    if (index % 8 == 7) {
        search->hash = lg_name_step(search->hash, search->word);
        search->word = 0;
    }
    return !byte || search->found;
}

/* As in NAME.lock and NAME~. Returns the length of NAME, or 0. */
GLOBAL int allowed_stem(u32 guard, u64 directory, u64 name)
{
    struct stem_search search = {name, directory, LG_TEXT_SEED, 0, guard, unknown_zero()};

    slow_loop(NAME_BYTES, stem_search_step, &search);
    return (int)search.found;
}

/* GnuPG writes this, and links it to NAME.lock. */
INLINE bool is_gnupg_lock(u64 start)
{
    return NAME_STARTS(start, ".#lk");
}

INLINE bool is_companion(u32 guard, u64 directory, u64 name)
{
    if (allowed_stem(guard, directory, name))
        return true;
    return mark_get(guard, LG_MARK_ANCHOR, directory) & LG_ANCHOR_HOLDS_FILE &&
           (opens_temporary_file() || is_gnupg_lock(kernel_word(name)) ||
            ((u8)kernel_word(name) == '.' && allowed_stem(guard, directory, name + 1)));
}

/* Or a name in one, such as the PID in a lock directory. */
GLOBAL int is_known_companion(u32 guard, const struct file_change *change, u64 place)
{
    return change && ((change->exists && made_get(guard, MADE_COMPANION, place)) ||
                      made_get(guard, MADE_COMPANION, lg_place_parent(place, change->name)) ==
                          COMPANION_LOCK);
}

/* pnpm makes such a one beside its store, to try whether it can link there. */
INLINE bool is_link_probe(u32 guard, u64 directory, u64 name)
{
    return NAME_STARTS(kernel_word(name), "_tmp_") &&
           mark_get(guard, LG_MARK_ANCHOR, directory) &
               (LG_ANCHOR_ABOVE_GROUND | LG_ANCHOR_MISSING);
}

/*
 * A directory or a symlink is a companion only as a lock or a temporary one: NAME.d might be read.
 * Whoever finds a lock stale may remove it.
 */
GLOBAL int is_lock_companion(u32 guard, const struct file_change *change, u64 place)
{
    if (!change)
        return false;

    u64 name = dentry_name(change->dentry), directory = lg_place_parent(place, change->name);
    u32 stem = allowed_stem(guard, directory, name);
    u64 ending = kernel_word(name + stem + 1);
    bool is_lock = stem && (NAME_STARTS(ending, "lock") || NAME_STARTS(ending, "lck") ||
                            NAME_STARTS(ending, "tmp"));

    if (!is_lock && (change->exists || !is_link_probe(guard, directory, name)))
        return false;
    if (!change->exists)
        made_set(guard, MADE_COMPANION, place, COMPANION_LOCK);
    return true;
}

/* For a change that makes a file. */
GLOBAL int makes_companion(u32 guard, const struct file_change *change, u64 place)
{
    if (!change || change->exists)
        return false;
    if (!is_companion(guard, lg_place_parent(place, change->name), dentry_name(change->dentry)))
        return false;
    /* open() asks to create an uncached name before it looks whether the file exists. */
    if (change->op != LG_OP_CREATE)
        made_set(guard, MADE_COMPANION, place, COMPANION_FILE);
    return true;
}
