#include "subjects/commands/compile.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "policy/automaton.h"
#include "subjects/commands/match/env.h"
#include "subjects/commands/match/layout.h"
#include "subjects/commands/settings.h"
#include "subjects/commands/words.h"

/* So that padding takes no more than 1% of the largest table. */
#define PADDED_PAGES_MAX 40

/* A program glob, and where its pattern is in the table. */
struct program {
    const struct policy_pattern *pattern;
    const char *glob;
    uint32_t label;
};

struct compiler {
    struct table_writer writer;
    struct error *error;
    struct program *programs;
    size_t program_count;
    struct automata automata; /* over the programs */
};

static void compiler_free(struct compiler *compiler)
{
    free(compiler->programs);
    free(compiler->automata.starts);
}

/* How one glob, or a sequence of them, goes into a trie. */
struct entry {
    uint32_t flags;
    uint32_t label;
    bool ignore_case;
    bool whole; /* its flags must not be set before the word has ended */
};

static int add_words(struct trie *trie, const char *const *words, size_t count, struct entry entry,
                     struct error *error)
{
    AUTO_GLOB struct glob glob = {0};

    for (size_t i = 0; i < count; i++) {
        int result = glob_add_word(&glob, words[i], entry.ignore_case, error);

        if (result < 0)
            return result;
    }
    if (!entry.whole)
        glob_trim_star(&glob);
    return trie_add(trie, &glob, entry.flags, entry.label, error);
}

static int add_list(struct trie *trie, const struct strlist *words, struct entry entry,
                    struct error *error)
{
    return add_words(trie, (const char *const *)words->items, words->count, entry, error);
}

static int add_argument(struct trie *trie, const char *glob, uint32_t flags, bool ignore_case,
                        struct error *error)
{
    /* -v and -V are two options in nearly every program. */
    bool short_option = glob[0] == '-' && strlen(glob) == 2;
    struct entry entry = {
        .flags = flags == LG_UNLESS && glob[0] == '-' ? LG_UNLESS_OPTION : flags,
        .ignore_case = ignore_case && !short_option,
        .whole = flags & LG_TAKES_VALUE,
    };

    return add_words(trie, &glob, 1, entry, error);
}

static int add_subcommand(struct trie *trie, const char *phrase, bool except, bool ignore_case,
                          struct error *error)
{
    AUTO_STRLIST struct strlist words = {0};
    struct entry entry = {.flags = except ? LG_EXCEPT : LG_SUBCOMMAND, .ignore_case = ignore_case};
    int result = words_of_subcommand(phrase, &words, &entry.whole, error);

    if (entry.whole)
        entry.flags = except ? LG_EXCEPT_IF_LAST : LG_SUBCOMMAND_IF_LAST;
    return result < 0 ? result : add_list(trie, &words, entry, error);
}

static int add_glob(struct trie *tries, const struct policy_pattern *pattern,
                    enum pattern_list list, const char *glob, struct error *error)
{
    static const uint32_t argument_flags[PATTERN_LISTS] = {
        [PATTERN_ARGS] = LG_ARGS,
        [PATTERN_WITH] = LG_WITH,
        [PATTERN_UNLESS] = LG_UNLESS,
        [PATTERN_VALUE_OPTIONS] = LG_TAKES_VALUE,
        [PATTERN_MODULE_OPTIONS] = LG_TAKES_VALUE | LG_MODULE,
        [PATTERN_CODE_OPTIONS] = LG_TAKES_VALUE | LG_CODE,
    };
    struct entry except = {.flags = LG_UNLESS, .ignore_case = pattern->ignore_case};

    switch (list) {
    case PATTERN_PROGRAM:
        return 0;
    case PATTERN_EXCEPT_PROGRAM:
        return add_words(&tries[LG_PATTERN_EXCEPT_PROGRAM], &glob, 1, except, error);
    case PATTERN_SUBCOMMAND:
    case PATTERN_EXCEPT_SUBCOMMAND:
        return add_subcommand(&tries[LG_PATTERN_OPERANDS], glob, list != PATTERN_SUBCOMMAND,
                              pattern->ignore_case, error);
    default:
        return add_argument(&tries[LG_PATTERN_ARGUMENTS], glob, argument_flags[list],
                            pattern->ignore_case, error);
    }
}

static uint32_t traits_of(const struct policy_pattern *pattern)
{
    return (pattern->lists[PATTERN_ARGS].count ? LG_NEEDS_ARGS : 0) |
           (pattern->lists[PATTERN_WITH].count ? LG_NEEDS_WITH : 0) |
           (pattern->lists[PATTERN_SUBCOMMAND].count ? LG_NEEDS_SUBCOMMAND : 0) |
           (pattern->lists[PATTERN_UNLESS].count ? LG_HAS_UNLESS : 0) |
           (pattern->scripts_pass ? LG_SCRIPTS_PASS : 0) |
           (pattern->no_clusters ? 0 : LG_CLUSTERS) | (pattern->interpreter ? LG_INTERPRETER : 0) |
           (pattern->multi_call ? LG_MULTI_CALL : 0);
}

/* The kernel is quickest while an automaton stays on one page, so one that fits is moved there. */
static int write_on_one_page(struct compiler *compiler, const struct trie *trie, uint32_t *start)
{
    struct table_writer *writer = &compiler->writer;
    size_t first = writer->table->count, work = writer->work;
    int result = automaton_write(trie, AUTOMATON_STATES_MAX, writer, start, compiler->error);
    size_t size = writer->table->count - first;

    if (result < 0 || size > LG_PAGE_WORDS || first % LG_PAGE_WORDS + size <= LG_PAGE_WORDS ||
        first / LG_PAGE_WORDS >= PADDED_PAGES_MAX)
        return result;
    writer->work = work;
    for (writer->table->count = first; writer->table->count % LG_PAGE_WORDS;)
        table_append(writer, 0);
    return automaton_write(trie, AUTOMATON_STATES_MAX, writer, start, compiler->error);
}

static int write_pattern(struct compiler *compiler, const struct policy_pattern *pattern,
                         uint32_t effect)
{
    struct trie tries[LG_PATTERN_SIZE] = {0};
    uint32_t fields[LG_PATTERN_SIZE] = {[LG_PATTERN_RULE] = effect | traits_of(pattern)};
    uint32_t label;
    int result = 0;

    for (size_t list = 0; list < PATTERN_LISTS; list++)
        for (size_t i = 0; result == 0 && i < pattern->lists[list].count; i++)
            result = add_glob(tries, pattern, list, pattern->lists[list].items[i], compiler->error);
    for (size_t field = LG_PATTERN_ARGUMENTS; field < LG_PATTERN_SIZE; field++) {
        if (result == 0)
            result = write_on_one_page(compiler, &tries[field], &fields[field]);
        trie_free(&tries[field]);
    }
    if (result < 0)
        return error_prefix(compiler->error, result, "%s: ", pattern->origin);
    label = compiler->writer.table->count;
    for (size_t field = 0; field < LG_PATTERN_SIZE; field++)
        table_append(&compiler->writer, fields[field]);
    strlist_for_each(glob, &pattern->lists[PATTERN_PROGRAM])
        *ARRAY_PUSH(compiler->programs, compiler->program_count) =
            (struct program){pattern, glob, label};
    return 0;
}

static int add_program(struct trie *trie, const void *programs, size_t index, struct error *error)
{
    const struct program *program = (const struct program *)programs + index;
    struct entry entry = {.label = program->label, .ignore_case = program->pattern->ignore_case};
    AUTO_STRLIST struct strlist words = {0};
    int result = words_of_program(program->glob, &words, error);

    return result < 0 ? result : add_list(trie, &words, entry, error);
}

static int write_programs(struct compiler *compiler)
{
    struct automata *automata = &compiler->automata;

    *automata = (struct automata){.glob_count = compiler->program_count,
                                  .add_glob = add_program,
                                  .globs = compiler->programs};

    int result = automata_write(automata, &compiler->writer, compiler->error);

    return result < 0
               ? error_prefix(compiler->error, result,
                              "%s: ", compiler->programs[automata->last_tried].pattern->origin)
               : 0;
}

/* The pattern's rule, or the roles that it gives, as traits; -1 if it is not in force. */
static int effect_of(const struct policy *policy, const struct policy_pattern *pattern)
{
    if (pattern->roles)
        return (int)(LG_GIVES_ROLES | pattern->roles << LG_ROLES_SHIFT);
    return !pattern->interpreter && policy->rules[pattern->rule].state == RULE_ON
               ? (int)pattern->rule
               : -1;
}

/*
 * An interpreter matters only if some pattern can match what it runs. It takes the first such
 * rule's number, to refuse with when its arguments cannot be read.
 */
static int interpreter_effect(const struct policy *policy, bool for_script)
{
    int found = -1;

    array_for_each(pattern, book_of(policy)->patterns, book_of(policy)->pattern_count) {
        int effect = for_script && pattern->scripts_pass ? -1 : effect_of(policy, pattern);

        if (effect >= 0 && !pattern->roles)
            return effect;
        found = effect < 0 ? found : LG_GIVES_ROLES;
    }
    return found;
}

static int write_patterns(struct compiler *compiler, const struct policy *policy)
{
    int for_scripts = interpreter_effect(policy, true);
    int for_applets = interpreter_effect(policy, false);
    int result = 0;

    for (size_t i = 0; result == 0 && i < book_of(policy)->pattern_count; i++) {
        const struct policy_pattern *pattern = &book_of(policy)->patterns[i];
        int effect = effect_of(policy, pattern);

        if (pattern->interpreter)
            effect = pattern->multi_call ? for_applets : for_scripts;
        if (effect >= 0)
            result = write_pattern(compiler, pattern, effect);
    }
    return result;
}

static int compile_commands(const struct policy *policy, struct policy_table *table,
                            struct error *error)
{
    CLEANUP(compiler_free) struct compiler compiler = {.writer.table = table, .error = error};
    int result;

    while (table->count <= LG_SOLE_AUTOMATON)
        table_append(&compiler.writer, 0);
    result = write_patterns(&compiler, policy);
    if (result == 0)
        result = write_programs(&compiler);
    if (result < 0 || !compiler.automata.count) {
        table->count = 0;
        return result;
    }
    table->words[LG_PROGRAM_AUTOMATA] = table->count;
    table->words[LG_SOLE_AUTOMATON] =
        compiler.automata.count == 1 ? compiler.automata.starts[0] : 0;
    for (size_t i = 0; i < compiler.automata.count; i++)
        table_append(&compiler.writer, compiler.automata.starts[i]);
    table_append(&compiler.writer, 0);
    return table_check_limits(&compiler.writer, error);
}

static int add_env_globs(struct trie *trie, const struct strlist *globs, uint32_t flags,
                         struct error *error)
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < globs->count; i++)
        result = add_argument(trie, globs->items[i], flags, false, error);
    return result;
}

static char *glob_for_name(const char *binding)
{
    struct text glob = {0};

    for (; *binding != '='; binding++)
        text_addf(&glob, "\\%c", *binding);
    return text_take(&glob);
}

static int compile_env(const struct policy *policy, struct policy_table *table, struct error *error)
{
    struct table_writer writer = {.table = table};
    AUTO_STRLIST struct strlist bound = {0};
    AUTO_TRIE struct trie trie = {0};
    uint32_t start;
    int result = add_env_globs(&trie, VALUES(policy, strip_env), LG_ENV_STRIP, error);

    strlist_for_each(binding, VALUES(policy, bindings))
        strlist_push(&bound, glob_for_name(binding));
    if (result == 0)
        result = add_env_globs(&trie, VALUES(policy, session_env), LG_ENV_SESSION, error);
    if (result == 0)
        result = add_env_globs(&trie, &bound, LG_ENV_SESSION, error);
    if (result == 0 && trie.count) {
        table_append(&writer, 0);
        result = automaton_write(&trie, AUTOMATON_STATES_MAX, &writer, &start, error);
        table->words[0] = start;
    }
    return result < 0 ? error_prefix(error, result, "the globs for variables: ") : 0;
}

int policy_compile(const struct policy *policy, struct policy_tables *tables, struct error *error)
{
    int result;

    *tables = (struct policy_tables){0};
    result = compile_commands(policy, &tables->commands, error);
    if (result == 0)
        result = compile_env(policy, &tables->env, error);
    if (result < 0)
        policy_tables_free(tables);
    return result;
}

void policy_tables_free(struct policy_tables *tables)
{
    free(tables->commands.words);
    free(tables->env.words);
    *tables = (struct policy_tables){0};
}

bool policy_strips(const struct policy_tables *tables, const char *variable)
{
    uint32_t state = lg_env_start(&tables->env);

    for (; state && *variable && *variable != '='; variable++)
        state = lg_env_step(&tables->env, state, *variable);
    return lg_env_class(&tables->env, state) != 0;
}
