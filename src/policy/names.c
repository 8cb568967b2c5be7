#include "policy/names.h"

#include <string.h>

#include "base/alloc.h"
#include "match/names.h"
#include "policy/automaton.h"

int names_compile(const struct strlist *globs, bool are_paths, struct policy_table *table,
                  struct error *error)
{
    struct table_writer writer = {.table = table};
    AUTO_TRIE struct trie trie = {0};
    uint32_t start = 0;
    int r = 0;

    *table = (struct policy_table){0};
    table_append(&writer, 0);
    for (size_t i = 0; r == 0 && i < globs->count; i++) {
        AUTO_FREE char *copy = xstrdup(globs->items[i]);
        AUTO_GLOB struct glob glob = {0};

        for (char *rest = copy; r == 0 && rest && *rest;)
            r = glob_add_word(&glob, strsep(&rest, are_paths ? "/" : ""), false, error);
        if (r == 0)
            r = trie_add(&trie, &glob, LG_NAME_LISTED, 0, error);
    }
    if (r == 0 && trie.count)
        r = automaton_write(&trie, AUTOMATON_STATES_MAX, &writer, &start, error);
    table->words[0] = start;
    return r;
}
