/* Programs that stand in for another behind a symbolic link, as in `ln -s /bin/true systemctl`. */
#pragma once

#include "portable.h"

#define LG_IS_NAME(word, name) (((word) ^ lg_word_of(name)) << (64 - 8 * sizeof(name)) == 0)

LG_INLINE __u64 lg_word_of(const char *name)
{
    __u64 word = 0;

    __builtin_memcpy(&word, name, __builtin_strlen(name));
    return word;
}

/*
 * `word` is the first eight bytes of the file's real name. The file must also have no second hard
 * link, since a multi-call binary has one for each applet.
 */
LG_INLINE bool lg_names_stub(__u64 word)
{
    return LG_IS_NAME(word, "true") || LG_IS_NAME(word, "false") || LG_IS_NAME(word, "echo") ||
           LG_IS_NAME(word, "printf") || LG_IS_NAME(word, "gnutrue");
}
