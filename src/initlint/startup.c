#include "initlint/startup.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "initlint/shell.h"
#include "initlint/source.h"

/* These programs replace themselves with their operand, which so stays PID 1. */
static char *const *skip_launchers(char *const *argv)
{
    while (argv[0] && argv[1]) {
        if (same_string(basename(argv[0]), "env") || variables_is_assignment(argv[0]))
            argv++;
        else if (word_in(basename(argv[0]), "gosu su-exec") && argv[2])
            argv += 2;
        else
            break;
    }
    return argv;
}

static enum init_kind init_in_stage(const struct build_stage *stage, const char *program)
{
    if (!stage || !strchr(program, '/'))
        return init_of_program(program);

    AUTO_FREE char *path = source_resolve(stage->workdir, program);
    enum init_kind renamed = inventory_at(&stage->inventory, path);

    return renamed ? renamed : init_of_program(path);
}

/* The file in the build context that `copy` would put at `path`; a bare name is on PATH. */
static char *copied_from(const struct build_copy *copy, const char *path)
{
    const char *name = basename(copy->source);

    if (!strchr(path, '/'))
        return same_string(name, path) || same_string(basename(copy->destination), path)
                   ? xstrdup(copy->source)
                   : NULL;
    if (!path_within(path, copy->destination))
        return NULL;

    const char *rest = path + strlen(copy->destination);

    rest += *rest == '/';
    return !*rest || same_string(rest, name) ? xstrdup(copy->source)
                                             : path_join(copy->source, rest);
}

static bool read_copy(const struct build_copy *copy, const char *context, const char *path,
                      struct text *script)
{
    AUTO_FREE char *source = copied_from(copy, path);

    if (source && copy->content && same_string(source, copy->source)) {
        text_add(script, copy->content);
        return true;
    }
    if (!source || !context)
        return false;

    AUTO_FREE char *inside = source_resolve("/", source);
    AUTO_FREE char *file = path_join(context, inside);

    return source_read_regular(file, script, &(struct error){0}) == 0;
}

static bool read_wrapper(const struct build_stage *stage, const char *context, char *const *argv,
                         struct text *script)
{
    struct expansion *expansion = stage->variables.expansion;
    bool through_shell = shell_is_shell(argv[0]) && argv[1];
    const char *program = argv[through_shell];
    AUTO_FREE char *path = through_shell || strchr(program, '/')
                               ? source_resolve(stage->workdir, program)
                               : xstrdup(program);

    for (; stage; stage = stage->parent)
        for (size_t i = stage->copy_count; i > 0 && expansion_spend(expansion, EXPANSION_STEP); i--)
            if (read_copy(&stage->copies[i - 1], context, path, script))
                return expansion_spend(expansion, script->length);
    return false;
}

static bool may_copy(const struct build_copy *copy, const char *path)
{
    AUTO_FREE char *source = copied_from(copy, path);
    const char *name = basename(copy->source);
    /* A name such as app.conf is taken for a file, which has nothing below it. */
    bool is_file = *name && strchr(name + 1, '.');

    return source &&
           (!is_file || same_string(source, copy->source) || fnmatch(name, basename(path), 0) == 0);
}

static bool is_copied(const struct build_stage *stage, const char *path)
{
    for (; stage; stage = stage->parent)
        for (size_t i = 0; i < stage->copy_count && expansion_spend(stage->variables.expansion, 1);
             i++)
            if (may_copy(&stage->copies[i], path))
                return true;
    return false;
}

bool startup_ran_copied_script(const struct build_stage *stage)
{
    for (; stage; stage = stage->parent)
        strlist_for_each(path, &stage->inventory.run)
            if (is_copied(stage, path))
                return true;
    return false;
}

/* A wrapper counts if every exec leads to an init, or if it asks whether it is PID 1. */
static struct startup follow_wrapper(const struct build_stage *stage, const char *script,
                                     struct strlist *started)
{
    AUTO_STRLIST struct strlist words = {0};
    enum init_kind found = INIT_NONE, in_arguments = INIT_NONE;
    bool has_other_exec = false, tests_pid = false;

    while (shell_next_command(&script, NULL, &words)) {
        char *const *argv = shell_program(&words);

        if (!argv[0] || !argv[1])
            continue;
        tests_pid |= word_in(argv[0], "[ [[ test") && strlist_has(&words, "$$");
        if (same_string(argv[0], "set") && same_string(argv[1], "--") && argv[2])
            in_arguments = init_in_stage(stage, *skip_launchers(argv + 2));
        if (!same_string(argv[0], "exec") || word_in(argv[1], "< >"))
            continue;

        const char *program = *skip_launchers(argv + 1);
        enum init_kind kind =
            word_in(program, "$@ ${@}") ? in_arguments : init_in_stage(stage, program);

        has_other_exec |= kind == INIT_NONE && !word_in(program, "$0 $BASH_SOURCE");
        found = kind ? kind : found;
        while (started && *++argv)
            strlist_add(started, *argv);
    }
    return (struct startup){!has_other_exec || tests_pid ? found : INIT_NONE, tests_pid};
}

/* As in "#!/usr/bin/dumb-init /bin/sh". The kernel starts it first, whatever the script does. */
static enum init_kind init_of_shebang(const struct build_stage *stage, const char *script)
{
    AUTO_FREE char *line = xstrndup(script, strcspn(script, "\n"));
    AUTO_STRLIST struct strlist words = {0};

    if (starts_with(line, "#!"))
        shell_split(line + 2, '\\', NULL, &words);
    if (!words.count)
        return INIT_NONE;

    bool splits = words.count > 2 && same_string(words.items[1], "-S") &&
                  same_string(basename(words.items[0]), "env");
    const char *program = *skip_launchers(words.items + (splits ? 2 : 0));

    return program ? init_in_stage(stage, program) : INIT_NONE;
}

struct startup startup_follow(const struct build_stage *stage, const char *context,
                              const struct strlist *argv, struct strlist *started)
{
    AUTO_TEXT struct text script = {0};

    if (argv->count == 0 || (stage && stage->variables.expansion->failure))
        return (struct startup){0};
    for (size_t i = 0; stage && i < argv->count; i++)
        expansion_spend(stage->variables.expansion, strlen(argv->items[i]) + 1);

    char *const *command = skip_launchers(argv->items);
    struct startup startup = {.init = init_in_stage(stage, command[0])};

    if (stage && !startup.init && read_wrapper(stage, context, command, &script))
        startup = follow_wrapper(stage, text_string(&script), started);

    enum init_kind first =
        shell_is_shell(command[0]) ? INIT_NONE : init_of_shebang(stage, text_string(&script));

    return first ? (struct startup){.init = first} : startup;
}
