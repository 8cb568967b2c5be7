#include "spec/git_words.h"

#include <string.h>

#include "base/alloc.h"
#include "hash.h"

const struct git_word_list git_word_lists[] = {
    {LG_GIT_TAKES_VALUE,
     "-C -c --git-dir --work-tree --namespace --super-prefix --config-env --attr-source "
     "--shallow-file"},
    {LG_GIT_READS, "status diff describe"},
    {LG_GIT_UPDATE_INDEX, "update-index"},
    {LG_GIT_REFRESH_OPTION,
     "--refresh --really-refresh -q --unmerged --ignore-missing --ignore-submodules --verbose --"},
    {0},
};

struct git_word *git_words_compile(size_t *count)
{
    struct git_word *words = NULL;

    *count = 0;
    for (const struct git_word_list *list = git_word_lists; list->words; list++)
        for (const char *at = list->words; *at; at += strspn(at, " ")) {
            __u64 hash = LG_TEXT_SEED;

            for (; *at && *at != ' '; at++)
                hash = lg_text_step(hash, *at);
            *ARRAY_PUSH(words, *count) = (struct git_word){hash, list->meaning};
        }
    return words;
}
