#include "subjects/commands/book.h"

extern const struct subject commands_subject;

struct book *book_of(const struct policy *policy)
{
    void **part = policy_part(policy, &commands_subject);

    return *part = *part ?: xcalloc(1, sizeof(struct book));
}

void book_borrow(struct policy *policy, struct policy *strict)
{
    struct book *book = book_of(policy);

    array_for_each(pattern, book_of(strict)->patterns, book_of(strict)->pattern_count)
        if (pattern->roles || (!pattern->interpreter && pattern->rule < LG_BUILTIN_RULES &&
                               !policy_rule_is_original(builtin_rules[pattern->rule].id))) {
            *ARRAY_PUSH(book->patterns, book->pattern_count) = *pattern;
            *pattern = (struct policy_pattern){0};
        }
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
