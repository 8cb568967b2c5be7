/* The first line is a glob, and each further one a word, on which it must agree with fnmatch(3). */
#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "policy/automaton.h"
#include "subjects/commands/commands.h"
#include "subjects/commands/match/env.h"

#define STATES_MAX 2000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool matches(const struct policy_table *table, uint32_t state, const char *word)
{
    for (; *word; word++)
        state = lg_env_step(table, state, *word);
    return lg_env_class(table, state) != 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = xstrndup((const char *)data, size);
    CLEANUP(policy_tables_free) struct policy_tables tables = {0};
    struct table_writer writer = {.table = &tables.env};
    AUTO_GLOB struct glob glob = {0};
    AUTO_TRIE struct trie trie = {0};
    char *rest = text;
    const char *pattern = strsep(&rest, "\n");
    struct error error;
    uint32_t start;

    if (glob_add_word(&glob, pattern, false, &error) < 0)
        return 0;
    glob_trim_star(&glob);
    table_append(&writer, 0);
    if (trie_add(&trie, &glob, LG_ENV_STRIP, 0, &error) < 0 ||
        automaton_write(&trie, STATES_MAX, &writer, &start, &error) < 0)
        return 0;
    for (const char *word; (word = strsep(&rest, "\n"));)
        if (matches(&tables.env, start, word) != (fnmatch(pattern, word, 0) == 0))
            abort();
    return 0;
}
