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
    if (ends_with(name, ".yml") || ends_with(name, ".yaml") || ends_with(name, ".json"))
        return false;
    return strcasestr(name, "dockerfile") || strcasestr(name, "containerfile");
}

static int add_dockerfile(struct inputs *inputs, const char *path, const char *text,
                          struct error *error)
{
    for (size_t i = 0; i < inputs->dockerfile_count; i++)
        if (source_same_file(inputs->dockerfiles[i].path, path))
            return 0;
    return dockerfile_parse(path, text, 1,
                            ARRAY_PUSH(inputs->dockerfiles, inputs->dockerfile_count), error);
}

/* An override file may be empty, or hold only networks or volumes. */
static bool is_override(const struct manifest *manifest)
{
    const char *path = manifest->document.name;
    const struct node *root = manifest->document.root;

    return (!root || root->kind == NODE_MAP) && strcasestr(basename(path), "compose");
}

static int add_file(struct inputs *inputs, struct compose *compose, const char *path,
                    struct manifest_failure *failure)
{
    AUTO_TEXT struct text text = {0};
    int code = source_read(path, &text, failure->error);

    if (code < 0)
        return code;
    if (is_dockerfile(path, text.data))
        return add_dockerfile(inputs, path, text.data, failure->error);

    AUTO_MANIFEST struct manifest *manifest = manifest_parse(path, text.data, failure);

    if (!manifest)
        return failure->code;
    if (ecs_recognize(manifest))
        ecs_read(manifest, &inputs->services);
    else if (compose_recognize(manifest) || is_override(manifest))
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
    struct manifest_failure failure = {.error = error};
    AUTO_COMPOSE struct compose *compose =
        compose_new(&inputs->services, &inputs->expansion, &failure);

    for (; *paths; paths++) {
        int code = add_file(inputs, compose, *paths, &failure);

        if (code < 0)
            return code;
    }
    compose_finish(compose);
    return failure.code;
}

void inputs_free(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->dockerfile_count; i++)
        dockerfile_free(&inputs->dockerfiles[i]);
    free(inputs->dockerfiles);
    services_free(&inputs->services);
}
