#include "policy/names.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "match/names.h"
#include "policy/automaton.h"

struct names {
    struct strlist globs;
    const char *separators;
};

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

int names_compile(const struct setting *setting, const struct strlist *entries,
                  struct policy_table *table, struct error *error)
{
    struct table_writer writer = {.table = table};
    struct names names = {.separators = setting->separators ?: ""};

    strlist_for_each(entry, entries) {
        char *glob = setting->glob_of ? setting->glob_of(entry) : xstrdup(entry);

        if (glob)
            strlist_push(&names.globs, glob);
    }

    struct automata automata = {
        .glob_count = names.globs.count, .add_glob = add_glob, .globs = &names};

    /* At worst each glob has an automaton of its own. */
    for (*table = (struct policy_table){0}; table->count <= names.globs.count;)
        table_append(&writer, 0);

    int r = automata_write(&automata, &writer, error);

    for (size_t i = 0; i < automata.count; i++)
        table->words[i] = automata.starts[i];
    if (r < 0 && names.globs.items)
        error_prefix(error, r, "%s: \"%.200s\": ", setting->name,
                     names.globs.items[automata.last_tried]);
    free(automata.starts);
    strlist_free(&names.globs);
    return r;
}

int names_check(const struct setting *setting, const struct values *values, struct error *error)
{
    struct policy_table table;
    int result = names_compile(setting, values_of(values, setting), &table, error);

    free(table.words);
    return result;
}

int policy_check(const struct policy *policy, struct error *error)
{
    int result = SUBJECTS_ASK(check_policy, policy, error);

    for_each_setting(setting) if (result == 0 && setting->table) result =
        names_check(setting, &policy->values, error);
    return result;
}
