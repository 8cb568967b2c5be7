/* What docs/commands.md says about matching, written plainly with fnmatch(3). */
#pragma once

#include <ctype.h>
#include <fnmatch.h>

#include "model.h"

#define REFERENCE_DEPTH_MAX 3

/* What one rule makes of a list of arguments. */
struct reading {
    const struct model_rule *rule;
    bool args, with, unless;
    const char *operands[MODEL_WORDS + 2];
    size_t operand_count;
};

/* An option that takes a value. */
struct valued {
    char name[MODEL_WORD_SIZE];
    const char *value; /* NULL if it is the next argument */
    const char *joint; /* what stands between the two when they are one word */
};

static inline bool fits(const char *glob, const char *word, bool ignore_case)
{
    return fnmatch(glob, word, ignore_case ? FNM_CASEFOLD : 0) == 0;
}

static inline bool is_short_option(const char *word)
{
    return word[0] == '-' && strlen(word) == 2;
}

static inline bool any_fits(const struct model_rule *rule, const struct words *globs,
                            const char *word, bool dashed_globs_count)
{
    for (size_t i = 0; i < globs->count; i++) {
        const char *glob = globs->items[i];

        if ((dashed_globs_count || glob[0] != '-') &&
            fits(glob, word, rule->ignore_case && !is_short_option(glob)))
            return true;
    }
    return false;
}

static inline void see(struct reading *reading, const char *word, bool may_be_option)
{
    const struct model_rule *rule = reading->rule;

    reading->args |= any_fits(rule, &rule->args, word, true);
    reading->with |= any_fits(rule, &rule->with, word, true);
    reading->unless |= any_fits(rule, &rule->unless, word, may_be_option);
}

static inline bool takes_value(const struct model_rule *rule, const char *name)
{
    return any_fits(rule, &rule->value_options, name, true);
}

/* Sees the options in -abc, if it is a cluster. Returns whether the last takes a value. */
static inline bool see_cluster(struct reading *reading, const char *word, struct valued *option)
{
    struct reading tentative = *reading;
    bool valued = false;

    for (word++; *word && !valued;) {
        int length = isdigit((unsigned char)*word) ? (int)strspn(word, "0123456789") : 1;

        if (!isalnum((unsigned char)*word))
            return false;
        snprintf(option->name, sizeof(option->name), "-%.*s", length, word);
        see(&tentative, option->name, true);
        valued = takes_value(reading->rule, option->name);
        word += length;
    }
    option->value = *word ? word : NULL;
    option->joint = "";
    *reading = tentative;
    return valued;
}

/* Sees an argument before "--". Returns whether it has an option that takes a value. */
static inline bool see_argument(struct reading *reading, const char *word, struct valued *option)
{
    const char *equals = strchr(word, '=');

    see(reading, word, true);
    snprintf(option->name, sizeof(option->name), "%.*s", (int)strcspn(word, "="), word);
    option->value = equals ? equals + 1 : NULL;
    option->joint = !equals && is_short_option(word) ? "" : "=";
    if (takes_value(reading->rule, option->name)) {
        see(reading, option->name, true);
        return true;
    }
    if (word[0] == '-' && word[1])
        return reading->rule->clusters && see_cluster(reading, word, option);
    reading->operands[reading->operand_count++] = word;
    return false;
}

static inline void see_value(struct reading *reading, const struct valued *option)
{
    char joined[2 * MODEL_WORD_SIZE + 1];

    snprintf(joined, sizeof(joined), "%s%s%s", option->name, option->joint, option->value);
    see(reading, option->value, false);
    see(reading, joined, true);
}

static inline void read_arguments(struct reading *reading, const char *const *words)
{
    for (; *words && strcmp(*words, "--") != 0; words++) {
        struct valued option;

        if (!see_argument(reading, *words, &option))
            continue;
        if (!option.value && !(option.value = *++words))
            return;
        see_value(reading, &option);
    }
    if (*words)
        see(reading, *words++, true);
    for (; *words; words++) {
        see(reading, *words, false);
        reading->operands[reading->operand_count++] = *words;
    }
}

static inline bool phrase_fits(const struct reading *reading, const char *phrase)
{
    char copy[MODEL_WORD_SIZE];
    char *rest;
    size_t count = 0;

    snprintf(copy, sizeof(copy), "%s", *phrase ? phrase : "\"\"");
    for (char *glob = strtok_r(copy, " ", &rest); glob; glob = strtok_r(NULL, " ", &rest)) {
        if (strcmp(glob, "\"\"") == 0)
            return count == reading->operand_count;
        if (count == reading->operand_count ||
            !fits(glob, reading->operands[count++], reading->rule->ignore_case))
            return false;
    }
    return true;
}

static inline bool any_phrase_fits(const struct reading *reading, const struct words *phrases)
{
    for (size_t i = 0; i < phrases->count; i++)
        if (phrase_fits(reading, phrases->items[i]))
            return true;
    return false;
}

static inline bool arguments_fit(const struct model_rule *rule, const char *const *arguments)
{
    struct reading reading = {.rule = rule};

    read_arguments(&reading, arguments);
    return (!rule->args.count || reading.args) && (!rule->with.count || reading.with) &&
           (!rule->subcommand.count || any_phrase_fits(&reading, &rule->subcommand)) &&
           !any_phrase_fits(&reading, &rule->except_subcommand) && !reading.unless;
}

static inline const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* The last component, and those before it that are neither empty nor ".". */
static inline struct words components(const char *path)
{
    struct words parts = {0};

    for (size_t length; path[length = strcspn(path, "/")]; path += length + 1)
        if (length && strncmp(path, "./", 2) != 0)
            snprintf(parts.items[parts.count++], MODEL_WORD_SIZE, "%.*s", (int)length, path);
    append(parts.items[parts.count++], path);
    return parts;
}

static inline bool path_fits(const char *glob, const char *path, bool ignore_case)
{
    struct words globs = components(glob);
    struct words parts = components(path);

    for (size_t i = 1; i <= globs.count; i++)
        if (i > parts.count ||
            !fits(globs.items[globs.count - i], parts.items[parts.count - i], ignore_case))
            return false;
    return true;
}

/* `names` starts with the one that the program was called by. */
static inline bool is_named(const struct model_rule *rule, const char *const *names)
{
    for (size_t i = 0; i < rule->except_program.count; i++)
        if (fits(rule->except_program.items[i], base_name(names[0]), rule->ignore_case))
            return false;
    for (; *names; names++)
        for (size_t i = 0; i < rule->program.count; i++)
            if (path_fits(rule->program.items[i], *names, rule->ignore_case))
                return true;
    return false;
}

/* What the interpreters of MODEL_HEAD run, or NULL. Leaves `*words` at that one's arguments. */
static inline const char *next_program(bool multi_call, const char *const **words)
{
    static const struct model_rule px = {.value_options = {{"-n", "-m", "-c"}, 3}, .clusters = 1};
    static const struct model_rule box = {.clusters = true};
    struct reading reading = {.rule = multi_call ? &box : &px};

    while (**words && !reading.operand_count) {
        const char *word = *(*words)++;
        struct valued option;

        if (strcmp(word, "--") == 0)
            return **words ? *(*words)++ : NULL;
        if (!see_argument(&reading, word, &option))
            continue;
        if (!option.value && **words)
            option.value = *(*words)++;
        if (option.name[1] != 'n')
            return option.name[1] == 'm' ? option.value : NULL;
    }
    return reading.operands[0];
}

/* One bit for each rule that matches. */
static inline unsigned matching_rules(const struct model_rule *rules, const char *names[4],
                                      const char *const *arguments, bool script)
{
    unsigned matching = 0;

    for (int depth = 0; depth <= REFERENCE_DEPTH_MAX && names[0]; depth++) {
        bool multi_call = strcmp(base_name(names[0]), "box") == 0;
        bool interpreter = multi_call;

        for (size_t i = 0; i < MODEL_RULES; i++)
            if (is_named(&rules[i], names) && !(script && rules[i].scripts_pass) &&
                arguments_fit(&rules[i], arguments))
                matching |= 1U << i;
        for (size_t i = 0; names[i]; i++)
            interpreter |= strcmp(base_name(names[i]), "px") == 0;
        names[0] = interpreter ? next_program(multi_call, &arguments) : NULL;
        names[1] = NULL;
        script |= !multi_call;
    }
    return matching;
}

/* The first matching rule whose bit is not in `waived`, else the first of all, else -1. */
static inline int reference_verdict(const struct model_rule *rules,
                                    const struct model_command *command, unsigned waived)
{
    const struct model_file *file = command->file;
    const char *names[4] = {command->argv.items[0], file->path, file->real};
    const char *interpreter[4] = {file->interpreter};
    const char *words[MODEL_WORDS + 2] = {file->argument, file->path};
    unsigned matching;

    for (size_t i = 1; i < command->argv.count; i++)
        words[i + 1] = command->argv.items[i];
    matching = matching_rules(rules, names, words + 2, file->interpreter);
    matching |= matching_rules(rules, interpreter, words + !file->argument, false);
    return __builtin_ffs((int)(matching & ~waived ? matching & ~waived : matching)) - 1;
}
