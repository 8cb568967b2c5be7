#include "initlint/build.h"

#include <string.h>

#include "base/alloc.h"
#include "initlint/install.h"
#include "initlint/shell.h"
#include "initlint/source.h"

typedef const struct dockerfile_instruction instruction_t;

/* A stage per platform is common, as in "FROM base-$TARGETARCH". */
static const char *const predefined_arguments[] = {
    "TARGETPLATFORM=linux/amd64", "TARGETOS=linux", "TARGETARCH=amd64",
    "BUILDPLATFORM=linux/amd64",  "BUILDOS=linux",  "BUILDARCH=amd64",
};

const struct build_stage *build_find_stage(const struct build *build, const char *name)
{
    for (size_t i = build->count; i > 0; i--)
        if (build->stages[i - 1].name && strcasecmp(build->stages[i - 1].name, name) == 0)
            return &build->stages[i - 1];
    return NULL;
}

static struct strlist words_of(const struct build *build, instruction_t *instruction,
                               const struct variables *variables)
{
    struct strlist words = {0};

    if (!instruction->exec_form)
        shell_split(instruction->arguments, build->dockerfile->escape, variables, &words);
    strlist_for_each(word, &instruction->argv)
        strlist_push(&words, variables_expand(variables, word));
    return words;
}

static void declare_arguments(struct build *build, instruction_t *instruction,
                              struct variables *scope)
{
    AUTO_STRLIST struct strlist words = words_of(build, instruction, scope);

    strlist_for_each(word, &words) {
        char *fallback = word;
        const char *name = strsep(&fallback, "=");
        const char *value = variables_get(build->arguments, name) ?: fallback;

        if (!value)
            value = variables_get(&build->globals, name);
        if (value && expansion_spend(scope->expansion, strlen(value)))
            variables_set(scope, name, value);
    }
}

static void set_environment(struct build *build, struct build_stage *stage,
                            instruction_t *instruction)
{
    AUTO_STRLIST struct strlist words = words_of(build, instruction, &stage->variables);
    AUTO_TEXT struct text value = {0};

    if (words.count == 0 || strchr(words.items[0], '=')) {
        strlist_for_each(word, &words)
            variables_assign(&stage->variables, word);
        return;
    }
    /* The older form: ENV NAME the value. */
    for (size_t i = 1; i < words.count; i++)
        text_addf(&value, "%s%s", i > 1 ? " " : "", words.items[i]);
    variables_set(&stage->variables, words.items[0], text_string(&value));
}

static void set_workdir(struct build *build, struct build_stage *stage, instruction_t *instruction)
{
    AUTO_STRLIST struct strlist words = words_of(build, instruction, &stage->variables);

    replace_string(&stage->workdir,
                   source_resolve(stage->workdir, words.count ? words.items[0] : "."));
}

static char *copy_origin(const struct build_stage *stage, instruction_t *instruction)
{
    strlist_for_each(flag, &instruction->flags)
        if (starts_with(flag, "--from="))
            return variables_expand(&stage->variables, flag + strlen("--from="));
    return NULL;
}

static void copy_from_image(struct build *build, struct build_stage *stage, const char *origin,
                            const char *source, const char *destination)
{
    const struct build_stage *other = build_find_stage(build, origin);
    AUTO_FREE char *path = source_resolve("/", source);
    uint64_t index;

    if (parse_number(origin, build->count - 1, &index) == 0)
        other = &build->stages[index];
    if (other && other != stage)
        inventory_copy(&stage->inventory, &other->inventory, path, destination);

    const char *image = other ? other->base : origin;

    inventory_add(&stage->inventory, init_of_program(path), destination);
    inventory_add(&stage->inventory, init_of_artifact(image ? image : ""), destination);
}

static void copy(struct build *build, struct build_stage *stage, instruction_t *instruction)
{
    AUTO_FREE char *origin = copy_origin(stage, instruction);
    AUTO_STRLIST struct strlist words = words_of(build, instruction, &stage->variables);
    size_t heredoc = 0;

    if (words.count < 2)
        return;

    AUTO_FREE char *destination = source_resolve(stage->workdir, words.items[words.count - 1]);

    for (size_t i = 0; i + 1 < words.count; i++) {
        const char *source = words.items[i];
        bool is_heredoc = starts_with(source, "<<") && heredoc < instruction->heredocs.count;

        if (!expansion_spend(stage->variables.expansion, strlen(destination) +
                                                             strlen(origin ? origin : "") +
                                                             4 * EXPANSION_STEP))
            return;
        inventory_add(&stage->inventory, init_of_artifact(source) ?: init_of_artifact(destination),
                      destination);
        if (origin)
            copy_from_image(build, stage, origin, source, destination);
        else
            *ARRAY_PUSH(stage->copies, stage->copy_count) = (struct build_copy){
                .source = xstrdup(source + (is_heredoc ? strspn(source, "<-") : 0)),
                .destination = xstrdup(destination),
                .content = is_heredoc ? instruction->heredocs.items[heredoc++] : NULL,
            };
    }
}

static void apply(struct build *build, struct build_stage *stage, instruction_t *instruction)
{
    if (!expansion_spend(stage->variables.expansion,
                         strlen(instruction->arguments) + EXPANSION_STEP))
        return;
    switch (instruction->keyword) {
    case DOCKERFILE_ARG:
        declare_arguments(build, instruction, &stage->variables);
        break;
    case DOCKERFILE_ENV:
        set_environment(build, stage, instruction);
        break;
    case DOCKERFILE_WORKDIR:
        set_workdir(build, stage, instruction);
        break;
    case DOCKERFILE_RUN:
        install_run(stage, instruction);
        break;
    case DOCKERFILE_ADD:
    case DOCKERFILE_COPY:
        copy(build, stage, instruction);
        break;
    case DOCKERFILE_CMD:
        stage->cmd = instruction;
        break;
    case DOCKERFILE_ENTRYPOINT:
        stage->entrypoint = instruction;
        /* A new ENTRYPOINT drops an inherited CMD. */
        if (stage->parent && stage->cmd == stage->parent->cmd)
            stage->cmd = NULL;
        break;
    default:
        break;
    }
}

static void inherit(struct build *build, struct build_stage *stage)
{
    const struct build_stage *parent = stage->parent;
    instruction_t *end = build->dockerfile->instructions + build->dockerfile->count;

    stage->base = parent->base ? xstrdup(parent->base) : NULL;
    stage->entrypoint = parent->entrypoint;
    stage->cmd = parent->cmd;
    stage->variables.outer = &parent->variables;
    inventory_copy(&stage->inventory, &parent->inventory, "/", "/");
    for (instruction_t *at = parent->from + 1; at < end && at->keyword != DOCKERFILE_FROM; at++)
        if (at->on_build)
            apply(build, stage, at);
}

static int open_stage(struct build *build, instruction_t *from, struct error *error)
{
    AUTO_STRLIST struct strlist words = words_of(build, from, &build->globals);
    bool is_named = words.count == 3 && strcasecmp(words.items[1], "AS") == 0;

    if (words.count != 1 && !is_named)
        return error_set(error, EINVAL, "expected FROM IMAGE, or FROM IMAGE AS NAME");

    const char *image = words.items[0];
    const struct build_stage *parent = build_find_stage(build, image);
    struct build_stage *stage = &build->stages[build->count++];

    *stage = (struct build_stage){
        .name = is_named ? xstrdup(words.items[2]) : NULL,
        .from = from,
        .parent = parent,
        .workdir = xstrdup(parent ? parent->workdir : "/"),
        .variables.expansion = build->globals.expansion,
    };
    if (parent)
        inherit(build, stage);
    else if (!same_string(image, "scratch"))
        stage->base = xstrndup(image, SOURCE_MAX_NAME_BYTES);
    return 0;
}

int build_evaluate(const struct dockerfile *dockerfile, const struct variables *arguments,
                   struct build *build, struct error *error)
{
    *build = (struct build){
        .dockerfile = dockerfile,
        .arguments = arguments,
        .globals.expansion = arguments->expansion,
        .stages = xcalloc(dockerfile->stage_count, sizeof(*build->stages)),
    };
    for (size_t i = 0; i < ARRAY_SIZE(predefined_arguments); i++)
        variables_assign(&build->globals, predefined_arguments[i]);
    array_for_each(instruction, dockerfile->instructions, dockerfile->count) {
        int code = 0;

        if (instruction->keyword == DOCKERFILE_FROM)
            code = open_stage(build, instruction, error);
        else if (build->count == 0)
            declare_arguments(build, instruction, &build->globals);
        else if (!instruction->on_build)
            apply(build, &build->stages[build->count - 1], instruction);
        if (arguments->expansion->failure)
            code = error_set(error, E2BIG, "%s", arguments->expansion->failure);
        if (code < 0)
            return error_prefix(error, code, "%s:%d: ", dockerfile->path, instruction->line);
    }
    return 0;
}

void build_free(struct build *build)
{
    array_for_each(stage, build->stages, build->count) {
        array_for_each(each, stage->copies, stage->copy_count) {
            free(each->source);
            free(each->destination);
        }
        free(stage->copies);
        free(stage->name);
        free(stage->base);
        free(stage->workdir);
        variables_free(&stage->variables);
        inventory_free(&stage->inventory);
    }
    free(build->stages);
    variables_free(&build->globals);
}
