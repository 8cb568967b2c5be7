#include "initlint/install.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "initlint/shell.h"
#include "initlint/source.h"

#define INSTALL_VERBS "install add in reinstall localinstall -i --install -S -Sy -Syu -U -Uvh -ivh"
#define REMOVE_VERBS "remove purge del erase uninstall autoremove autopurge --remove --purge"
#define INSTALL_SCRIPTS "install_packages apt-install clean-install apk-install emerge"
#define PYTHON_INSTALLERS "pip pip3 pipx uv poetry conda mamba micromamba"
#define INTERPRETERS "python python3 perl ruby node"
#define BYSTANDERS "echo printf : test [ [[ grep sed which command type chmod chown mkdir for case"

/* The state of one shell. */
struct run {
    struct inventory *inventory;
    struct variables variables;
    char *directory;
    enum init_kind fetched; /* by the previous command, which may pipe it into tar */
    int depth;
};

static void run_shell(const struct run *parent, const char *script, const struct strlist *argv);

static bool has_word(char *const *argv, const char *list)
{
    for (; *argv; argv++)
        if (word_in(basename(*argv), list))
            return true;
    return false;
}

static enum init_kind first_artifact(char *const *argv)
{
    enum init_kind kind = INIT_NONE;

    while (*argv && kind == INIT_NONE)
        kind = init_of_artifact(*argv++);
    return kind;
}

/* The value of a short option, which may end a cluster such as -fsSLo, or of a long one. */
static const char *option_value(char *const *argv, char letter, const char *name)
{
    for (; *argv; argv++) {
        const char *word = *argv;

        if (starts_with(word, name) && word[strlen(name)] == '=')
            return word + strlen(name) + 1;
        if (same_string(word, name) ||
            (word[0] == '-' && word[1] != '-' && word[strlen(word) - 1] == letter))
            return argv[1];
    }
    return NULL;
}

static void record(struct run *run, enum init_kind kind, const char *path)
{
    AUTO_FREE char *absolute = source_resolve(run->directory, path ? path : ".");

    inventory_add(run->inventory, kind, absolute);
}

/* A later stage may copy the whole environment that a Python package went into. */
static void add_python_dirs(const struct run *run, char *const *argv, struct strlist *dirs)
{
    AUTO_FREE char *search_path = variables_expand(&run->variables, "$PATH");
    AUTO_FREE char *environment = variables_expand(&run->variables, "$VIRTUAL_ENV");
    const char *prefix = option_value(argv, 't', "--prefix");

    strlist_add(dirs, has_word(argv, "--user pipx") ? "/root/.local/bin" : "/usr/local/bin");
    if (*search_path)
        strlist_push(dirs, xstrndup(search_path, strcspn(search_path, ":")));
    if (prefix || *environment)
        strlist_push(dirs, path_join(prefix ? prefix : environment, "bin"));
    if (strchr(argv[0], '/'))
        strlist_push(dirs, source_dir(argv[0]));
}

static void change_package(struct run *run, char *const *argv, enum init_kind kind, bool removes)
{
    AUTO_STRLIST struct strlist dirs = {0};

    if (has_word(argv, PYTHON_INSTALLERS))
        add_python_dirs(run, argv, &dirs);
    else
        strlist_add(&dirs, kind == INIT_TINI && has_word(argv, "apk") ? "/sbin" : "/usr/bin");
    strlist_for_each(dir, &dirs) {
        AUTO_FREE char *path = path_join(dir, init_name(kind));

        if (removes)
            inventory_remove(run->inventory, path);
        else
            record(run, kind, path);
    }
}

static void run_package_manager(struct run *run, char *const *argv, bool removes)
{
    bool named[INIT_KINDS] = {0};

    for (char *const *word = argv + 1; *word; word++) {
        AUTO_STRLIST struct strlist packages = {0};

        /* An unquoted variable may hold a whole list. */
        shell_split(*word, '\\', NULL, &packages);
        strlist_for_each(package, &packages)
            named[init_of_artifact(package)] = true;
    }
    for (enum init_kind kind = INIT_TINI; kind < INIT_KINDS; kind++)
        if (named[kind])
            change_package(run, argv, kind, removes);
}

static void run_download(struct run *run, char *const *argv)
{
    const char *output = same_string(basename(argv[0]), "curl")
                             ? option_value(argv, 'o', "--output")
                             : option_value(argv, 'O', "--output-document");
    const char *redirected = option_value(argv, '>', ">");

    run->fetched = first_artifact(argv + 1);
    record(run, run->fetched, redirected ? redirected : output);
}

static void run_copy(struct run *run, char *const *argv)
{
    const char *last = argv[0];

    for (char *const *word = argv; *word && !word_in(*word, "< >"); word++)
        last = *word;
    record(run, first_artifact(argv + 1), last);
}

/* A link to an init that is not there installs nothing. */
static void run_link(struct run *run, char *const *argv)
{
    char *const *target = argv + 1;

    while (*target && **target == '-')
        target++;

    enum init_kind kind = *target ? init_of_program(*target) : INIT_NONE;

    if (kind == INIT_NONE || inventory_has(run->inventory, kind))
        run_copy(run, argv);
}

/* Removing a download or a source tree is tidying up, so only a program's own path counts. */
static void run_remove(struct run *run, char *const *argv)
{
    for (argv++; *argv; argv++)
        if (init_of_program(*argv) && strstr(*argv, "bin/"))
            inventory_remove(run->inventory, *argv);
}

/* A bare name is looked up on PATH, but an interpreter's script in the current directory. */
static void note_scripts(struct run *run, char *const *argv)
{
    struct strlist *noted = &run->inventory->run;
    bool takes_any = shell_is_shell(argv[0]) || word_in(argv[0], ". source");

    strlist_push(noted,
                 strchr(argv[0], '/') ? source_resolve(run->directory, argv[0]) : xstrdup(argv[0]));
    if (!takes_any && !word_in(basename(argv[0]), INTERPRETERS))
        return;
    while (*++argv && !same_string(*argv, ">") && (takes_any || **argv != '-') &&
           expansion_spend(run->variables.expansion, strlen(run->directory)))
        if (**argv != '-' && !same_string(*argv, "<") && !strchr(*argv, ' '))
            strlist_push(noted, source_resolve(run->directory, *argv));
}

static void run_command(struct run *run, char *const *argv)
{
    const char *program = basename(argv[0]);
    enum init_kind piped = run->fetched;

    run->fetched = INIT_NONE;
    if (word_in(program, BYSTANDERS))
        return;
    note_scripts(run, argv);
    if (same_string(program, "cd"))
        replace_string(&run->directory, source_resolve(run->directory, argv[1] ?: "/root"));
    else if (shell_is_shell(program))
        run_shell(run, option_value(argv, 'c', "-c"), NULL);
    else if (word_in(program, "curl wget"))
        run_download(run, argv);
    else if (word_in(program, "tar unzip"))
        record(run, first_artifact(argv) ?: piped, option_value(argv, 'C', "--directory"));
    else if (word_in(program, "cp mv install") || has_word(argv, "clone"))
        run_copy(run, argv);
    else if (same_string(program, "ln"))
        run_link(run, argv);
    else if (same_string(program, "rm"))
        run_remove(run, argv);
    else if (has_word(argv, REMOVE_VERBS))
        run_package_manager(run, argv, true);
    else if (has_word(argv, INSTALL_VERBS " " INSTALL_SCRIPTS))
        run_package_manager(run, argv, false);
}

static void run_words(struct run *run, const struct strlist *words)
{
    char *const *argv = shell_program(words);

    if (!expansion_spend(run->variables.expansion,
                         2 * strlen(run->directory) + words->count * EXPANSION_STEP))
        return;
    if (*argv) {
        run_command(run, argv);
        return;
    }
    strlist_for_each(word, words)
        variables_assign(&run->variables, word);
}

/* Runs a script or the words of one command, in a shell of its own. Either may be NULL. */
static void run_shell(const struct run *parent, const char *script, const struct strlist *argv)
{
    AUTO_STRLIST struct strlist words = {0};
    struct run run = {
        .inventory = parent->inventory,
        .variables = {.outer = &parent->variables, .expansion = parent->variables.expansion},
        .directory = xstrdup(parent->directory),
        .depth = parent->depth + 1,
    };

    if (argv)
        run_words(&run, argv);
    while (script && parent->depth <= SHELL_MAX_DEPTH &&
           shell_next_command(&script, &run.variables, &words))
        run_words(&run, &words);
    variables_free(&run.variables);
    free(run.directory);
}

/* A heredoc is a script unless a program other than a shell reads it, as in "cat <<EOF". */
static bool runs_heredocs(const char *script)
{
    AUTO_STRLIST struct strlist words = {0};

    while (shell_next_command(&script, NULL, &words)) {
        const char *program = *shell_program(&words);

        if (program && strlist_has(&words, "<") &&
            (same_string(program, "<") || shell_is_shell(program)))
            return !strlist_has(&words, ">");
    }
    return false;
}

void install_run(struct build_stage *stage, const struct dockerfile_instruction *instruction)
{
    const struct run builder = {&stage->inventory, stage->variables, .directory = stage->workdir};

    if (instruction->exec_form) {
        run_shell(&builder, NULL, &instruction->argv);
        return;
    }
    run_shell(&builder, instruction->arguments, NULL);
    if (runs_heredocs(instruction->arguments))
        strlist_for_each(script, &instruction->heredocs)
            if (expansion_spend(stage->variables.expansion, strlen(script)))
                run_shell(&builder, script, NULL);
}
