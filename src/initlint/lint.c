#include "initlint/lint.h"

#include "base/alloc.h"
#include "initlint/checks.h"
#include "initlint/inputs.h"
#include "initlint/pairing.h"
#include "initlint/probe_use.h"

struct lint {
    const struct lint_options *options;
    struct inputs *inputs;
    struct findings *findings;
    struct error *error;
};

/* With no service, --target can build any stage, so each must keep an init that it inherits. */
static int lint_built(const struct lint *lint, const struct service *service,
                      const struct service *builder, const struct dockerfile *dockerfile)
{
    const struct service_build plain = {.arguments.expansion = &lint->inputs->expansion};
    const struct service_build *settings = builder ? &builder->build : &plain;
    AUTO_FREE char *beside = source_dir(dockerfile->path);
    AUTO_BUILD struct build build = {0};
    struct checks_subject subject = {
        .service = service,
        .dockerfile = dockerfile->path,
        .context = builder ? settings->context : beside,
        .findings = lint->findings,
        .required_script = lint->options->entrypoint,
        .hides_words =
            (service && service->uses_environment) || (builder && builder->uses_environment),
    };
    int code = build_evaluate(dockerfile, &settings->arguments, &build, lint->error);

    if (code < 0)
        return code;

    const struct build_stage *last = &build.stages[build.count - 1];

    for (subject.stage = build.stages; !service && subject.stage < last; subject.stage++)
        checks_side_stage(&subject);
    subject.stage = settings->target ? build_find_stage(&build, settings->target) : last;
    if (!subject.stage)
        return error_set(lint->error, EINVAL, "%s:%d: build.target names no stage of %s",
                         settings->target_place.file, settings->target_place.line,
                         dockerfile->path);
    checks_container(&subject);
    return 0;
}

/* Reads a Dockerfile that was not given, but that a build section names or holds. */
static int load_dockerfile(const struct lint *lint, const struct service_build *build,
                           struct dockerfile *dockerfile)
{
    AUTO_TEXT struct text text = {0};

    if (build->inline_text)
        return dockerfile_parse(build->inline_place.file, build->inline_text,
                                build->inline_place.line, dockerfile, lint->error);
    if (!build->dockerfile)
        return 0;
    if (access(build->dockerfile, F_OK) < 0) {
        findings_add(lint->findings, build->place, FINDING_NOTE, "%s does not exist",
                     build->dockerfile);
        return 0;
    }

    int code = source_read_regular(build->dockerfile, &text, lint->error);

    if (code < 0)
        return error_prefix(lint->error, code, "%s:%d: ", build->place.file, build->place.line);
    expansion_spend(&lint->inputs->expansion, text.length);
    return dockerfile_parse(build->dockerfile, text.data, 1, dockerfile, lint->error);
}

static int lint_service(const struct lint *lint, const struct service *service,
                        const struct pairing *pairing)
{
    AUTO_DOCKERFILE struct dockerfile loaded = {0};

    if (pairing->is_guess)
        findings_add(lint->findings, service->place, FINDING_NOTE,
                     "%s \"%.200s\" is taken to run the image of %s; --service picks another",
                     service->noun, service->name, pairing->dockerfile->path);
    if (pairing->dockerfile)
        return lint_built(lint, service, pairing->builder, pairing->dockerfile);

    int code = pairing->builder ? load_dockerfile(lint, &pairing->builder->build, &loaded) : 0;

    if (code < 0)
        return code;
    if (loaded.path)
        return lint_built(lint, service, pairing->builder, &loaded);
    checks_container(&(struct checks_subject){
        .service = service,
        .findings = lint->findings,
        .required_script = pairing_is_stock(service) ? NULL : lint->options->entrypoint,
        .hides_words = service->uses_environment,
    });
    return 0;
}

static int check_chosen(const struct lint *lint)
{
    const struct services *services = &lint->inputs->services;
    const char *chosen = lint->options->service;
    AUTO_TEXT struct text names = {0};

    for (size_t i = 0; i < services->count; i++) {
        if (same_string(services->items[i].name, chosen))
            return 0;
        text_addf(&names, "%s%s", i ? ", " : "", services->items[i].name);
    }
    return error_set(lint->error, ENOENT, "no service or container is named \"%s\"\n  %s%s", chosen,
                     services->count ? "The files have: "
                                     : "--service needs a Compose file or a task definition.",
                     text_string(&names));
}

static int lint_containers(const struct lint *lint)
{
    const struct inputs *inputs = lint->inputs;
    const struct services *services = &inputs->services;
    const char *chosen = lint->options->service;
    AUTO_FREE struct pairing *pairings = pairing_find(inputs, chosen);
    int code = chosen ? check_chosen(lint) : 0;

    for (size_t i = 0; code == 0 && i < services->count; i++)
        if (!chosen || same_string(chosen, services->items[i].name))
            code = lint_service(lint, &services->items[i], &pairings[i]);
    for (size_t i = 0; code == 0 && !chosen && i < inputs->dockerfile_count; i++)
        if (!pairing_uses(pairings, services->count, &inputs->dockerfiles[i]))
            code = lint_built(lint, NULL, NULL, &inputs->dockerfiles[i]);
    if (code == 0 && inputs->expansion.failure)
        return error_set(lint->error, E2BIG, "%s", inputs->expansion.failure);
    return code;
}

int lint_run(char *const *files, const struct lint_options *options, struct findings *findings,
             struct error *error)
{
    AUTO_INPUTS struct inputs inputs = {0};
    const struct lint lint = {options, &inputs, findings, error};
    int code = inputs_read(files, &inputs, error);

    if (code == 0)
        code = lint_containers(&lint);
    strlist_for_each(path, &options->probe_in) {
        AUTO_TEXT struct text text = {0};

        code = code < 0 ? code : source_read(path, &text, error);
        if (code == 0 && !probe_use_found(path, text.data))
            findings_add(findings, (struct place){path, 1}, "probe-not-run",
                         "this file never runs `liveguard-bpf init-probe`");
    }
    findings_sort(findings);
    return code;
}
