/* The words of other programs that the hooks must know. All guards share them. */
#pragma once

#include "kernel/mark.h"

struct word_list {
    __u32 kind;
    __u64 meaning;
    const char *words; /* with a space between each two */
};

void vocabulary_add(struct marks *marks, const struct word_list *lists, size_t count,
                    __u64 (*hash)(const char *word, size_t length));
/* Those of all subjects. The caller frees the array. */
struct mark *vocabulary_compile(size_t *count);
