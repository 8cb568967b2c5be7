/* Runs random commands through the product's reader, compiler and matcher, and the reference. */
#pragma once

#include <stdlib.h>

#include "base/alloc.h"
#include "model/reference.h"
#include "policy/load.h"
#include "subjects/commands/commands.h"
#include "subjects/commands/judge.h"

struct tally {
    size_t allowed;
    size_t denied;
    size_t disagreed;
};

static inline bool is_waived(size_t rule, const void *mask)
{
    return *(const unsigned *)mask >> (rule - LG_BUILTIN_RULES) & 1;
}

static inline int product_verdict(const struct policy_tables *tables, struct model_command *model,
                                  unsigned waived)
{
    char *argv[MODEL_WORDS + 1];
    CLEANUP(command_free)
    struct command command = {
        .argv = argv,
        .filename = xstrdup(model->file->path),
        .real_path = xasprintf("/top/%s", model->file->real),
    };
    int rule;

    command_vector(model, argv);
    if (model->file->interpreter) {
        AUTO_FCLOSE FILE *header = fmemopen(command.header, sizeof(command.header), "w");

        print_first_line(must_exist(header), model->file);
    }
    rule = command_judge(&tables->commands, &command, is_waived, &waived);
    return rule < 0 ? rule : rule - LG_BUILTIN_RULES;
}

static inline void compile_model(const struct model_rule *rules, struct policy_tables *tables)
{
    CLEANUP(policy_free) struct policy policy = {0};
    struct policy_source source = {.file = "model.yaml"};
    AUTO_FREE char *text = NULL;
    FILE *out = must_exist(open_memstream(&text, &source.length));
    struct error error;

    print_policy(out, rules);
    fclose(out);
    source.content = text;
    if (policy_load(&source, &policy, &error) < 0 || policy_compile(&policy, tables, &error) < 0) {
        fprintf(stderr, "%s\n%s\n", text, error.text);
        abort();
    }
}

static inline void compare_with_reference(struct dice *dice, size_t commands, struct tally *tally)
{
    CLEANUP(policy_tables_free) struct policy_tables tables = {0};
    struct model_rule rules[MODEL_RULES];

    for (size_t i = 0; i < MODEL_RULES; i++)
        make_rule(dice, &rules[i]);
    compile_model(rules, &tables);
    while (commands-- > 0 && !tally->disagreed) {
        struct model_command command;
        unsigned waived = roll(dice, 2) ? roll(dice, 1 << MODEL_RULES) : 0;
        int expected;
        int verdict;

        make_command(dice, &command);
        expected = reference_verdict(rules, &command, waived);
        verdict = product_verdict(&tables, &command, waived);
        *(verdict < 0 ? &tally->allowed : &tally->denied) += 1;
        if (verdict == expected)
            continue;
        tally->disagreed++;
        print_policy(stderr, rules);
        fprintf(stderr, "expected %d, not %d, with %#x waived, for %s run as", expected, verdict,
                waived, command.file->path);
        for (size_t i = 0; i < command.argv.count; i++)
            fprintf(stderr, " '%s'", command.argv.items[i]);
        fputs("\n", stderr);
    }
}
