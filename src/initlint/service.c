#include "initlint/service.h"

const char *services_keep_path(struct services *services, char *path)
{
    strlist_push(&services->paths, path);
    return path;
}

static void service_free(struct service *service)
{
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

void services_free(struct services *services)
{
    for (size_t i = 0; i < services->count; i++)
        service_free(&services->items[i]);
    free(services->items);
    strlist_free(&services->paths);
    *services = (struct services){0};
}
