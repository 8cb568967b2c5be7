#include "subjects/commands/book.h"

extern const struct subject commands_subject;

struct book *book_of(const struct policy *policy)
{
    void **part = policy_part(policy, &commands_subject);

    return *part = *part ?: xcalloc(1, sizeof(struct book));
}

void book_free(struct policy *policy)
{
    AUTO_FREE struct book *book = book_of(policy);

    array_for_each(pattern, book->patterns, book->pattern_count) {
        free(pattern->origin);
        array_for_each(list, pattern->lists, PATTERN_LISTS)
            strlist_free(list);
    }
    array_for_each(example, book->examples, book->example_count) {
        free(example->origin);
        free(example->line);
        strlist_free(&example->argv);
    }
    free(book->patterns);
    free(book->examples);
}
