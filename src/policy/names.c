#include "policy/names.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "match/names.h"
#include "policy/automaton.h"

struct names {
    struct strlist globs;
    const char *separators;
    const char *key;
};

static void gather(enum lg_table kind, const struct strlist *entries, struct names *names)
{
    if (kind == LG_TABLE_SOCKETS) {
        *names = (struct names){.separators = "/", .key = "connect.allow"};
        strlist_for_each(entry, entries)
            if (*entry == '/' || *entry == '@')
                strlist_add(&names->globs, entry);
    } else if (kind == LG_TABLE_DATABASES) {
        *names = (struct names){.separators = "", .key = "databases.allow"};
        strlist_add_all(&names->globs, entries);
    } else {
        *names = (struct names){.separators = "", .key = "protect.units"};
        /* In a unit's name a backslash is itself, as in "a\x2db.mount". */
        strlist_for_each(unit, entries)
            strlist_push(&names->globs, with_backslashes(unit, "\\"));
    }
}

static int add_glob(struct trie *trie, const void *context, size_t index, struct error *error)
{
    const struct names *names = context;
    AUTO_FREE char *copy = xstrdup(names->globs.items[index]);
    AUTO_GLOB struct glob glob = {0};
    int r = 0;

    for (char *rest = copy; r == 0 && rest && *rest;)
        r = glob_add_word(&glob, strsep(&rest, names->separators), false, error);
    return r < 0 ? r : trie_add(trie, &glob, LG_NAME_LISTED, 0, error);
}

int names_compile(enum lg_table kind, const struct strlist *entries, struct policy_table *table,
                  struct error *error)
{
    struct table_writer writer = {.table = table};
    struct names names;

    gather(kind, entries, &names);

    struct automata automata = {
        .glob_count = names.globs.count, .add_glob = add_glob, .globs = &names};

    /* At worst each glob has an automaton of its own. */
    for (*table = (struct policy_table){0}; table->count <= names.globs.count;)
        table_append(&writer, 0);

    int r = automata_write(&automata, &writer, error);

    for (size_t i = 0; i < automata.count; i++)
        table->words[i] = automata.starts[i];
    if (r < 0 && names.globs.items)
        error_prefix(error, r, "%s: \"%.200s\": ", names.key,
                     names.globs.items[automata.last_tried]);
    free(automata.starts);
    strlist_free(&names.globs);
    return r;
}
