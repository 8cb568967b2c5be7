#include "initlint/inputs.h"

#include <string.h>

#include "base/alloc.h"
#include "initlint/compose.h"
#include "initlint/ecs.h"

/* The name decides only for a broken file, which so gets the error that fits it. */
static bool is_dockerfile(const char *path, const char *text)
{
    const char *name = basename(path);

    if (dockerfile_recognize(text))
        return true;
    return !word_in(strrchr(name, '.') ?: "", MANIFEST_ENDINGS) &&
           (strcasestr(name, "dockerfile") || strcasestr(name, "containerfile"));
}

static int add_file(struct inputs *inputs, struct compose *compose, const char *path,
                    struct failure *failure)
{
    AUTO_TEXT struct text text = {0};
    int code = source_read(path, &text, failure->error);

    if (code < 0)
        return code;
    if (is_dockerfile(path, text.data))
        return inputs_find_dockerfile(inputs, path)
                   ? 0
                   : dockerfile_parse(path, text.data, 1,
                                      ARRAY_PUSH(inputs->dockerfiles, inputs->dockerfile_count),
                                      failure->error);

    AUTO_MANIFEST struct document *manifest = manifest_parse(path, text.data, failure);

    if (!manifest)
        return failure->code;

    /* An override file may be empty, or hold only networks or volumes. */
    bool is_override = (!manifest->root || manifest->root->kind == NODE_MAP) &&
                       strcasestr(basename(path), "compose");

    if (ecs_recognize(manifest))
        ecs_read(manifest, &inputs->services);
    else if (compose_recognize(manifest) || is_override)
        compose_add(compose, TAKE(manifest));
    else
        return error_set(failure->error, EINVAL,
                         "%s: not a Dockerfile, a Compose file or an ECS task definition\n"
                         "  It has no FROM, \"services\" or \"containerDefinitions\".",
                         path);
    return failure->code;
}

int inputs_read(char *const *paths, struct inputs *inputs, struct error *error)
{
    struct failure failure = {.error = error};
    struct compose compose = {&inputs->services, &inputs->expansion, .failure = &failure};

    for (; *paths && failure.code == 0; paths++)
        failure.code = add_file(inputs, &compose, *paths, &failure);
    compose_finish(&compose);
    return failure.code;
}

const struct dockerfile *inputs_find_dockerfile(const struct inputs *inputs, const char *path)
{
    array_for_each(dockerfile, inputs->dockerfiles, inputs->dockerfile_count)
        if (path && source_same_file(dockerfile->path, path))
            return dockerfile;
    return NULL;
}

void inputs_free(struct inputs *inputs)
{
    array_for_each(dockerfile, inputs->dockerfiles, inputs->dockerfile_count)
        dockerfile_free(dockerfile);
    array_for_each(service, inputs->services.items, inputs->services.count) {
        free(service->name);
        free(service->image);
        free(service->build.context);
        free(service->build.dockerfile);
        free(service->build.inline_text);
        free(service->build.target);
        variables_free(&service->build.arguments);
        strlist_free(&service->entrypoint.words);
        strlist_free(&service->command.words);
    }
    free(inputs->dockerfiles);
    free(inputs->services.items);
    strlist_free(&inputs->services.paths);
}
