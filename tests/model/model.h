/*
 * Random rules and commands. The unit test, the fuzzer and a guest program share them, so this
 * needs only libc. The words come from few letters, so that rules often match.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define MODEL_RULES 8
#define MODEL_WORDS 8
#define MODEL_WORD_SIZE 64
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Choices come from `bytes` while they last, and then from the seed. */
struct dice {
    uint64_t seed;
    const uint8_t *bytes;
    size_t count;
};

struct words {
    char items[MODEL_WORDS][MODEL_WORD_SIZE];
    size_t count;
};

struct model_rule {
    struct words program, except_program, subcommand, except_subcommand;
    struct words args, with, unless, value_options;
    bool ignore_case, scripts_pass, clusters;
};

struct model_file {
    const char *path;
    const char *real;
    const char *interpreter; /* for a script */
    const char *argument;
};

struct model_command {
    const struct model_file *file;
    struct words argv;
};

static const struct model_file model_files[] = {
    {"d/ab", "d/ab", NULL, NULL},   {"./d//plain", "d/plain", NULL, NULL},
    {"e/link", "d/ab", NULL, NULL}, {"d/px", "d/px", NULL, NULL},
    {"e/ba", "d/box", NULL, NULL},  {"e/script", "e/script", "d/px", "-a"},
    {"e/b", "e/b", "d/ab", NULL},   {"d/plain", "d/plain", NULL, NULL},
};

/* No word of the model can spell a built-in interpreter, which the reference does not know. */
#define MODEL_HEAD                                                                                 \
    "extends: none\n"                                                                              \
    "interpreters:\n"                                                                              \
    "  - {program: px, value-options: -n, module-options: -m, code-options: -c}\n"                 \
    "  - {program: box, multi-call: true}\n"                                                       \
    "commands:\n"

static inline size_t roll(struct dice *dice, size_t sides)
{
    if (dice->count) {
        dice->count--;
        return *dice->bytes++ % sides;
    }
    dice->seed = dice->seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (dice->seed >> 33) % sides;
}

#define PICK(dice, choices) ((choices)[roll((dice), COUNT(choices))])

static inline void append(char *word, const char *piece)
{
    size_t length = strlen(word);

    snprintf(word + length, MODEL_WORD_SIZE - length, "%s", piece);
}

static inline void make_plain_glob(struct dice *dice, char *glob)
{
    static const char *const pieces[] = {"a", "b",    "a",    "b",     "B",   "*", "*",
                                         "?", "[ab]", "[!a]", "[a-c]", "\\*", "1", "px"};

    for (size_t count = 1 + roll(dice, 3); count > 0; count--)
        append(glob, PICK(dice, pieces));
}

static inline void make_program_glob(struct dice *dice, char *glob)
{
    static const char *const parents[] = {"", "", "", "", "d/", "e/", "*/", "./d/"};
    static const char *const likely[] = {"*", "ab", "p*", "*b*", "link", "script"};

    append(glob, PICK(dice, parents));
    if (roll(dice, 2))
        append(glob, PICK(dice, likely));
    else
        make_plain_glob(dice, glob);
}

static inline void make_option(struct dice *dice, char *glob)
{
    static const char *const options[] = {"-n", "-b", "--no", "-ab", "--n*", "-1", "+n"};

    append(glob, PICK(dice, options));
}

static inline void make_argument_glob(struct dice *dice, char *glob)
{
    static const char *const heads[] = {"", "", "", "-", "--", "--no=", "-n"};
    static const char *const options[] = {"-a", "-b", "-B", "-1", "-10", "-n", "--no", "--", ""};

    if (roll(dice, 3) == 0) {
        append(glob, PICK(dice, options));
        return;
    }
    append(glob, PICK(dice, heads));
    make_plain_glob(dice, glob);
}

static inline void make_subcommand(struct dice *dice, char *phrase)
{
    for (size_t count = (roll(dice, 6) + 2) / 3; count > 0; count--) {
        make_plain_glob(dice, phrase);
        append(phrase, " ");
    }
    if (roll(dice, 4) == 0)
        append(phrase, "\"\"");
}

/* Fills the list one time in `rarity`. */
static inline void make_words(struct dice *dice, size_t rarity, struct words *words,
                              void (*make)(struct dice *, char *))
{
    words->count = roll(dice, rarity) == 0 ? 1 + roll(dice, 3) : 0;
    for (size_t i = 0; i < words->count; i++)
        make(dice, words->items[i]);
}

static inline void make_rule(struct dice *dice, struct model_rule *rule)
{
    memset(rule, 0, sizeof(*rule));
    make_words(dice, 1, &rule->program, make_program_glob);
    make_words(dice, 8, &rule->except_program, make_plain_glob);
    make_words(dice, 2, &rule->subcommand, make_subcommand);
    make_words(dice, 4, &rule->except_subcommand, make_subcommand);
    make_words(dice, rule->subcommand.count ? 2 : 1, &rule->args, make_argument_glob);
    make_words(dice, 4, &rule->with, make_argument_glob);
    make_words(dice, 2, &rule->unless, make_argument_glob);
    make_words(dice, 2, &rule->value_options, make_option);
    rule->ignore_case = roll(dice, 4) == 0;
    rule->scripts_pass = roll(dice, 4) == 0;
    rule->clusters = roll(dice, 6) != 0;
}

static inline void make_argument(struct dice *dice, char *word)
{
    static const char *const heads[] = {"",   "",     "",      "",   "",   "-",    "-", "--",
                                        "-n", "--no", "--no=", "-m", "d/", "e/./", "+n"};
    static const char *const pieces[] = {"a", "b", "a", "b", "a", "b",  "A",   "B",    "c",
                                         "n", "1", "0", "=", "*", "px", "box", "\xff", " "};

    append(word, PICK(dice, heads));
    for (size_t count = (roll(dice, 7) + 1) / 2; count > 0; count--)
        append(word, PICK(dice, pieces));
}

static inline void make_command(struct dice *dice, struct model_command *command)
{
    static const char *const names[] = {"px", "box", "/d/box", "a", "/long/way/to/d//./b"};

    memset(command, 0, sizeof(*command));
    command->file = &PICK(dice, model_files);
    command->argv.count = 1 + roll(dice, MODEL_WORDS - 2);
    for (size_t i = 0; i < command->argv.count; i++) {
        if (i == 0 && roll(dice, 4) != 0)
            append(command->argv.items[0], roll(dice, 2) ? command->file->path : PICK(dice, names));
        else
            make_argument(dice, command->argv.items[i]);
    }
}

/* Points `argv` at the command's words, and ends it with NULL. */
static inline void command_vector(struct model_command *command, char *argv[MODEL_WORDS + 1])
{
    for (size_t i = 0; i <= command->argv.count; i++)
        argv[i] = i < command->argv.count ? command->argv.items[i] : NULL;
}

static inline void print_first_line(FILE *out, const struct model_file *file)
{
    fprintf(out, "#! %s\t%s \n", file->interpreter, file->argument ? file->argument : "");
}

static inline void print_words(FILE *out, const char *key, const struct words *words)
{
    if (words->count)
        fprintf(out, "    %s:\n", key);
    for (size_t i = 0; i < words->count; i++)
        fprintf(out, "      - '%s'\n", words->items[i]);
}

/* Rule N has the id "rN". */
static inline void print_policy(FILE *out, const struct model_rule *rules)
{
    fputs(MODEL_HEAD, out);
    for (size_t i = 0; i < MODEL_RULES; i++) {
        const struct model_rule *rule = &rules[i];

        fprintf(out, "  - id: r%zu\n    ignore-case: %s\n    scripts: %s\n    clusters: %s\n", i,
                rule->ignore_case ? "yes" : "no", rule->scripts_pass ? "pass" : "match",
                rule->clusters ? "yes" : "no");
        print_words(out, "program", &rule->program);
        print_words(out, "except-program", &rule->except_program);
        print_words(out, "subcommand", &rule->subcommand);
        print_words(out, "except-subcommand", &rule->except_subcommand);
        print_words(out, "args", &rule->args);
        print_words(out, "with", &rule->with);
        print_words(out, "unless", &rule->unless);
        print_words(out, "value-options", &rule->value_options);
    }
}
