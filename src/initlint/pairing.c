#include "initlint/pairing.h"

#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "initlint/shell.h"

#define STOCK_IMAGES                                                                               \
    "postgres postgresql postgis pgvector mysql mariadb mongo mongodb redis valkey memcached "     \
    "rabbitmq nats kafka cp-kafka zookeeper elasticsearch opensearch clickhouse-server minio "     \
    "nginx httpd caddy traefik haproxy envoy prometheus grafana mailhog mailpit localstack "       \
    "adminer fluentd fluent-bit aws-for-fluent-bit aws-xray-daemon aws-otel-collector "            \
    "aws-appmesh-envoy cloudwatch-agent opentelemetry-collector opentelemetry-collector-contrib"

/* "app" for "registry.example:5000/team/app:1.2". */
static char *image_name(const struct service *service)
{
    const char *name = basename(service->image ? service->image : "");

    return xstrndup(name, strcspn(name, ":@"));
}

bool pairing_is_stock(const struct service *service)
{
    AUTO_FREE char *name = image_name(service);

    if (service->build.place.line || !service->image)
        return false;
    return word_in(name, STOCK_IMAGES) || strstr(service->image, "datadog/agent");
}

/* "api" for Dockerfile.api, api.Dockerfile and api/Dockerfile. */
static char *dockerfile_label(const struct dockerfile *dockerfile)
{
    const char *file = basename(dockerfile->path), *dot = strchr(file, '.');
    AUTO_FREE char *dir = source_dir(dockerfile->path);

    if (!dot)
        return xstrdup(basename(dir));
    if (strncasecmp(file, "Dockerfile.", dot + 1 - file) == 0 ||
        strncasecmp(file, "Containerfile.", dot + 1 - file) == 0)
        return xstrdup(dot + 1);
    return xstrndup(file, dot - file);
}

static const struct dockerfile *find_given(const struct inputs *input, const char *path)
{
    for (size_t i = 0; path && i < input->dockerfile_count; i++)
        if (source_same_file(input->dockerfiles[i].path, path))
            return &input->dockerfiles[i];
    return NULL;
}

static const struct service *find_builder(const struct services *services,
                                          const struct service *service)
{
    if (service->build.place.line)
        return service;
    for (size_t i = 0; service->image && i < services->count; i++) {
        const struct service *other = &services->items[i];

        if (other->build.place.line && other->image && same_string(other->image, service->image))
            return other;
    }
    return NULL;
}

/* A service needs a Dockerfile if it has no build, or its build names a file that is not there. */
static bool is_open(const struct pairing *pairing)
{
    const char *path = pairing->builder ? pairing->builder->build.dockerfile : NULL;

    return !pairing->dockerfile && (!pairing->builder || (path && !source_exists(path)));
}

/* The pairing of one project's services. */
struct round {
    const struct inputs *input;
    const char *chosen;
    struct pairing *pairings;
    size_t first, end;
    bool *taken; /* for each Dockerfile */
};

static void pair_by_name(struct round *round, size_t file)
{
    const struct dockerfile *dockerfile = &round->input->dockerfiles[file];
    AUTO_FREE char *label = dockerfile_label(dockerfile);

    for (size_t i = round->first; i < round->end; i++) {
        const struct service *service = &round->input->services.items[i];
        AUTO_FREE char *image = image_name(service);

        if ((same_string(label, service->name) || same_string(label, image)) &&
            is_open(&round->pairings[i])) {
            round->pairings[i].dockerfile = dockerfile;
            round->taken[file] = true;
        }
    }
}

static const struct dockerfile *only_free_dockerfile(const struct round *round)
{
    const struct dockerfile *found = NULL;

    for (size_t i = 0; i < round->input->dockerfile_count; i++) {
        if (!round->taken[i] && found)
            return NULL;
        if (!round->taken[i])
            found = &round->input->dockerfiles[i];
    }
    return found;
}

static bool same_image(const struct service *a, const struct service *b)
{
    return a->image && b->image && same_string(a->image, b->image);
}

/* A worker runs the same image as the service that the Dockerfile is named after. */
static void pair_by_image(struct round *round)
{
    const struct service *services = round->input->services.items;

    for (size_t i = round->first; i < round->end; i++)
        for (size_t j = round->first; j < round->end; j++)
            if (!round->pairings[i].builder && !round->pairings[i].dockerfile &&
                same_image(&services[i], &services[j]))
                round->pairings[i].dockerfile = round->pairings[j].dockerfile;
}

static bool may_run_own_image(const struct round *round, size_t index)
{
    const struct service *service = &round->input->services.items[index];
    const char *chosen = round->chosen;

    if (!is_open(&round->pairings[index]) || pairing_is_stock(service))
        return false;
    return chosen ? same_string(chosen, service->name) : !service->is_sidecar;
}

static void pair_the_rest(struct round *round)
{
    const struct dockerfile *dockerfile = only_free_dockerfile(round);
    const struct service *services = round->input->services.items, *first = NULL;
    bool images_differ = false;

    for (size_t i = round->first; dockerfile && i < round->end; i++) {
        if (!may_run_own_image(round, i))
            continue;
        images_differ |= first && !same_image(first, &services[i]);
        first = first ? first : &services[i];
    }
    for (size_t i = round->first; dockerfile && i < round->end; i++) {
        if (!may_run_own_image(round, i))
            continue;
        round->pairings[i].dockerfile = dockerfile;
        round->pairings[i].is_guess = images_differ || round->pairings[i].builder;
    }
}

static void pair_project(struct round *round)
{
    const struct inputs *input = round->input;
    AUTO_FREE bool *taken = xcalloc(input->dockerfile_count, sizeof(*taken));

    round->taken = taken;
    for (size_t i = round->first; i < round->end; i++) {
        struct pairing *pairing = &round->pairings[i];

        pairing->builder = find_builder(&input->services, &input->services.items[i]);
        if (pairing->builder)
            pairing->dockerfile = find_given(input, pairing->builder->build.dockerfile);
        if (pairing->dockerfile)
            taken[pairing->dockerfile - input->dockerfiles] = true;
    }
    for (size_t file = 0; file < input->dockerfile_count; file++)
        if (!taken[file])
            pair_by_name(round, file);
    pair_by_image(round);
    pair_the_rest(round);
    round->taken = NULL;
}

struct pairing *pairing_find(const struct inputs *input, const char *chosen)
{
    const struct services *services = &input->services;
    struct round round = {input, chosen, xcalloc(services->count, sizeof(struct pairing)),
                          0,     0,      NULL};

    for (; round.first < services->count; round.first = round.end) {
        while (round.end < services->count &&
               services->items[round.end].project == services->items[round.first].project)
            round.end++;
        pair_project(&round);
    }
    return round.pairings;
}
