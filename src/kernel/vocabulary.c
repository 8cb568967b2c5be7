#include "kernel/vocabulary.h"

#include <string.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "subjects/subject.h"

void vocabulary_add(struct marks *marks, const struct word_list *lists, size_t count,
                    __u64 (*hash)(const char *word, size_t length))
{
    array_for_each(list, lists, count)
        for (const char *word = list->words; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");

            *ARRAY_PUSH(marks->items, marks->count) =
                (struct mark){{0, list->kind, hash(word, length)}, list->meaning};
            word += length;
        }
}

struct mark *vocabulary_compile(size_t *count)
{
    struct marks marks = {0};

    SUBJECTS_TELL(add_vocabulary, &marks);
    *count = marks.count;
    return marks.items;
}
