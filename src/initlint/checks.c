#include "initlint/checks.h"

#include <string.h>

#include "base/alloc.h"
#include "initlint/shell.h"
#include "initlint/startup.h"

#define EXAMPLE "ENTRYPOINT [\"tini\", \"--\", ...]"

static const struct strlist no_words;

/* The setting that decides the container's first process. */
struct entrypoint {
    struct place place;
    const struct strlist *argv; /* empty for the shell form */
    bool in_manifest;
    struct startup startup;
};

static bool overrides_command(const struct checks_subject *subject)
{
    return subject->service && subject->service->command.place.line;
}

static const struct dockerfile_instruction *image_entrypoint(const struct checks_subject *subject)
{
    return subject->stage ? subject->stage->entrypoint : NULL;
}

static bool is_shell_form(const struct dockerfile_instruction *instruction)
{
    return instruction && !instruction->exec_form;
}

static enum init_kind init_of_instruction(const struct checks_subject *subject,
                                          const struct dockerfile_instruction *instruction)
{
    return instruction
               ? startup_follow(subject->stage, subject->context, &instruction->argv, NULL).init
               : INIT_NONE;
}

static struct entrypoint from_manifest(const struct service_words *setting)
{
    return (struct entrypoint){setting->place, &setting->words, .in_manifest = true};
}

static struct entrypoint find_entrypoint(const struct checks_subject *subject,
                                         struct strlist *started)
{
    const struct dockerfile_instruction *own = image_entrypoint(subject);
    const struct service *service = subject->service;
    struct entrypoint found = {.argv = &no_words};

    if (service && service->entrypoint.place.line)
        found = from_manifest(&service->entrypoint);
    else if (own)
        found = (struct entrypoint){.place = {subject->dockerfile, own->line}, .argv = &own->argv};
    else if (subject->stage)
        found.place = (struct place){subject->dockerfile, subject->stage->from->line};
    /* With no entrypoint in front of it, a manifest's command is the first process. */
    if (!found.argv->count && (found.in_manifest || !is_shell_form(own)) &&
        overrides_command(subject) &&
        startup_follow(subject->stage, subject->context, &service->command.words, NULL).init)
        found = from_manifest(&service->command);
    found.startup = startup_follow(subject->stage, subject->context, found.argv, started);
    return found;
}

/* The nearest ENTRYPOINT with an init that the stage would have inherited. */
static const struct dockerfile_instruction *replaced_init(const struct checks_subject *subject)
{
    const struct dockerfile_instruction *seen = subject->stage->entrypoint;

    for (const struct build_stage *stage = subject->stage->parent; stage; stage = stage->parent) {
        if (stage->entrypoint != seen && init_of_instruction(subject, stage->entrypoint))
            return stage->entrypoint;
        seen = stage->entrypoint;
    }
    return NULL;
}

static void add_base_caveat(const struct checks_subject *subject, struct text *message,
                            const char *possibility)
{
    const char *base = subject->stage->base;

    if (!base)
        return;
    text_add(message, " (cannot see the base image");
    if (*base && !subject->hides_words)
        text_addf(message, " %.200s", base);
    text_addf(message, ", which may %s)", possibility);
}

static void add_not_an_init(const struct checks_subject *subject, const char *setting,
                            const struct strlist *argv, struct text *message)
{
    text_add(message, setting);
    if (argv->count && !subject->hides_words)
        text_addf(message, " \"%.200s\"", argv->items[0]);
    text_add(message, argv->count ? " is not an init" : " is empty");
}

static void explain_dockerfile(const struct checks_subject *subject, struct text *message)
{
    const struct dockerfile_instruction *own = image_entrypoint(subject);
    const struct dockerfile_instruction *replaced = replaced_init(subject);

    if (!own) {
        text_add(message, "the image has no ENTRYPOINT");
        add_base_caveat(subject, message, "set an init");
    } else if (is_shell_form(own)) {
        text_add(message, "ENTRYPOINT is in shell form, which starts a shell and not an init");
        if (*own->arguments == '[')
            text_add(message, " (the exec form is strict JSON, with double quotes)");
    } else {
        add_not_an_init(subject, "ENTRYPOINT", &own->argv, message);
    }
    if (replaced)
        text_addf(message, ", and replaces the init inherited from line %d", replaced->line);
    else if (init_of_instruction(subject, subject->stage->cmd))
        text_add(message, "; the init in CMD is lost to any other command");
}

/* Adds a finding that starts with the service's name. */
__attribute__((format(printf, 4, 5))) static void report(const struct checks_subject *subject,
                                                         struct place place, const char *id,
                                                         const char *format, ...)
{
    const struct service *service = subject->service;
    va_list arguments;

    va_start(arguments, format);
    AUTO_FREE char *message = xvasprintf(format, arguments);
    va_end(arguments);
    if (service)
        findings_add(subject->findings, place, id, "%s \"%.200s\": %s", service->noun,
                     service->name, message);
    else
        findings_add(subject->findings, place, id, "%s", message);
}

static void report_missing(const struct checks_subject *subject,
                           const struct entrypoint *entrypoint)
{
    AUTO_TEXT struct text message = {0};

    if (entrypoint->in_manifest) {
        enum init_kind replaced = init_of_instruction(subject, image_entrypoint(subject));

        add_not_an_init(subject, "the entrypoint", entrypoint->argv, &message);
        if (replaced)
            text_addf(&message, ", and replaces the image's %s", init_name(replaced));
    } else {
        explain_dockerfile(subject, &message);
    }
    text_add(&message, entrypoint->in_manifest ? ". Put an init first in it" : ". Use " EXAMPLE);
    if (subject->service)
        text_addf(&message, ", or set %s", subject->service->init_switch);
    report(subject, entrypoint->place, "init-missing", "%s", message.data);
}

static void note_unseen(const struct checks_subject *subject, const char *question)
{
    report(subject, subject->service->place, FINDING_NOTE,
           "%s depends on an image that we cannot see, or on its base image", question);
}

static void check_missing(const struct checks_subject *subject, const struct entrypoint *entrypoint)
{
    const struct service *service = subject->service;

    if (entrypoint->startup.init || (service && service->init.line))
        return;
    if (service && service->shared_pids.line)
        report(subject, service->shared_pids, FINDING_NOTE,
               "it joins another PID namespace, whose PID 1 is not judged here");
    else if (entrypoint->place.line)
        report_missing(subject, entrypoint);
    else
        note_unseen(subject, "whether PID 1 is an init");
}

static void check_installed(const struct checks_subject *subject,
                            const struct entrypoint *entrypoint)
{
    enum init_kind init = entrypoint->startup.init;
    AUTO_TEXT struct text caveat = {0};

    if (init && !subject->stage)
        note_unseen(subject, "whether its init is installed");
    if (!init || !subject->stage || inventory_has(&subject->stage->inventory, init))
        return;
    if (startup_ran_copied_script(subject->stage)) {
        findings_add(subject->findings, entrypoint->place, FINDING_NOTE,
                     "whether %s is installed depends on a copied script that the build runs",
                     init_name(init));
        return;
    }
    add_base_caveat(subject, &caveat, "hold it");
    findings_add(subject->findings, entrypoint->place, "init-not-installed",
                 "%s is named, but no stage that the image inherits installs or copies it%s",
                 init_name(init), text_string(&caveat));
}

static void check_double(const struct checks_subject *subject, const struct entrypoint *entrypoint)
{
    const struct service *service = subject->service;
    enum init_kind init = entrypoint->startup.init;

    if (!service || !service->init.line || !init || entrypoint->startup.only_as_pid_1)
        return;
    report(subject, service->init, "double-init",
           "%s puts a second init in front of %s (%s:%d)%s. Keep one of them", service->init_switch,
           init_name(init), entrypoint->place.file, entrypoint->place.line,
           init == INIT_S6 ? ", which only works as PID 1" : "");
}

/* "entrypoint.sh" and "docker/entrypoint.sh" both name /opt/docker/entrypoint.sh. */
static bool names_script(const char *word, const char *script)
{
    if (script[0] == '/' && word[0] == '/')
        return same_string(word, script);
    return same_string(basename(word), basename(script));
}

static bool script_runs(const char *commands, const char *script, int depth);

static bool words_run(const struct strlist *words, const char *script, int depth)
{
    strlist_for_each(word, words)
        if (names_script(word, script) || (strpbrk(word, " \n") && depth < SHELL_MAX_DEPTH &&
                                           script_runs(word, script, depth + 1)))
            return true;
    return false;
}

static bool script_runs(const char *commands, const char *script, int depth)
{
    AUTO_STRLIST struct strlist words = {0};

    while (shell_next_command(&commands, NULL, &words))
        if (words_run(&words, script, depth))
            return true;
    return false;
}

static bool instruction_runs(const struct dockerfile_instruction *instruction, const char *script)
{
    if (is_shell_form(instruction))
        return script_runs(instruction->arguments, script, 0);
    return instruction && words_run(&instruction->argv, script, 0);
}

/* A shell-form ENTRYPOINT ignores the command, and a manifest's entrypoint drops the image's. */
static bool chain_runs(const struct checks_subject *subject, const struct entrypoint *entrypoint,
                       const char *script)
{
    const struct dockerfile_instruction *own = image_entrypoint(subject);

    if (!entrypoint->in_manifest && is_shell_form(own))
        return instruction_runs(own, script);
    if (words_run(entrypoint->argv, script, 0))
        return true;
    if (overrides_command(subject))
        return words_run(&subject->service->command.words, script, 0);
    return !entrypoint->in_manifest && subject->stage &&
           instruction_runs(subject->stage->cmd, script);
}

static void check_script(const struct checks_subject *subject, const struct entrypoint *entrypoint)
{
    const char *script = subject->required_script;
    AUTO_TEXT struct text caveat = {0};

    if (chain_runs(subject, entrypoint, script))
        return;
    if (!entrypoint->place.line) {
        note_unseen(subject, "whether it runs the entrypoint script");
        return;
    }
    if (!entrypoint->in_manifest && !image_entrypoint(subject))
        add_base_caveat(subject, &caveat, "run it");
    report(subject, entrypoint->place, "entrypoint-dropped",
           "neither the entrypoint nor the command runs %.200s%s", script, text_string(&caveat));
}

void checks_container(const struct checks_subject *subject)
{
    AUTO_STRLIST struct strlist started = {0};
    struct entrypoint entrypoint = find_entrypoint(subject, &started);

    check_missing(subject, &entrypoint);
    check_installed(subject, &entrypoint);
    check_double(subject, &entrypoint);
    if (subject->required_script && !words_run(&started, subject->required_script, 0))
        check_script(subject, &entrypoint);
    if (subject->service && subject->service->no_pids_limit.line)
        report(subject, subject->service->no_pids_limit, "pids-limit",
               "no positive pids_limit or deploy.resources.limits.pids, so a leak can use "
               "up the host's pids");
}

void checks_side_stage(const struct checks_subject *subject)
{
    const struct build_stage *stage = subject->stage;

    if (!stage->parent || stage->entrypoint == stage->parent->entrypoint || !replaced_init(subject))
        return;

    struct entrypoint entrypoint = find_entrypoint(subject, NULL);

    check_missing(subject, &entrypoint);
}
