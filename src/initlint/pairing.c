#include "initlint/pairing.h"

#include <string.h>

#include "base/alloc.h"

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

static bool same_image(const struct service *a, const struct service *b)
{
    return a->image && b->image && same_string(a->image, b->image);
}

static const struct service *find_builder(const struct services *services,
                                          const struct service *service)
{
    if (service->build.place.line)
        return service;
    array_for_each(other, services->items, services->count)
        if (other->build.place.line && same_image(other, service))
            return other;
    return NULL;
}

/* A service needs a Dockerfile if it has no build, or its build names a file that is not there. */
static bool is_open(const struct pairing *pairing)
{
    const char *path = pairing->builder ? pairing->builder->build.dockerfile : NULL;

    return !pairing->dockerfile && (!pairing->builder || (path && access(path, F_OK) < 0));
}

/* The pairing of one project's services. */
struct round {
    const struct inputs *input;
    const char *chosen;
    const struct service *services;
    struct pairing *pairings;
    size_t count;
};

/* Returns whether any service took it. */
static bool pair_by_name(const struct round *round, const struct dockerfile *dockerfile)
{
    AUTO_FREE char *label = dockerfile_label(dockerfile);
    bool is_taken = false;

    for (size_t i = 0; i < round->count; i++) {
        AUTO_FREE char *image = image_name(&round->services[i]);

        if ((same_string(label, round->services[i].name) || same_string(label, image)) &&
            is_open(&round->pairings[i])) {
            round->pairings[i].dockerfile = dockerfile;
            is_taken = true;
        }
    }
    return is_taken;
}

/* A worker runs the same image as the service that the Dockerfile is named after. */
static void pair_by_image(const struct round *round)
{
    for (size_t i = 0; i < round->count; i++)
        for (size_t j = 0; j < round->count; j++)
            if (!round->pairings[i].builder && !round->pairings[i].dockerfile &&
                same_image(&round->services[i], &round->services[j]))
                round->pairings[i].dockerfile = round->pairings[j].dockerfile;
}

static bool may_run_own_image(const struct round *round, size_t index)
{
    const struct service *service = &round->services[index];

    if (!is_open(&round->pairings[index]) || pairing_is_stock(service))
        return false;
    return round->chosen ? same_string(round->chosen, service->name) : !service->is_sidecar;
}

static void pair_the_rest(const struct round *round, const struct dockerfile *dockerfile)
{
    const struct service *first = NULL;
    bool images_differ = false;

    for (size_t i = 0; i < round->count; i++)
        if (may_run_own_image(round, i)) {
            images_differ |= first && !same_image(first, &round->services[i]);
            first = first ?: &round->services[i];
        }
    for (size_t i = 0; i < round->count; i++)
        if (may_run_own_image(round, i)) {
            round->pairings[i].dockerfile = dockerfile;
            round->pairings[i].is_guess = images_differ || round->pairings[i].builder;
        }
}

bool pairing_uses(const struct pairing *pairings, size_t count, const struct dockerfile *dockerfile)
{
    array_for_each(pairing, pairings, count)
        if (pairing->dockerfile == dockerfile)
            return true;
    return false;
}

static void pair_project(const struct round *round)
{
    const struct inputs *input = round->input;
    const struct dockerfile *spare = NULL;
    size_t spare_count = 0;

    for (size_t i = 0; i < round->count; i++) {
        struct pairing *pairing = &round->pairings[i];

        pairing->builder = find_builder(&input->services, &round->services[i]);
        if (pairing->builder)
            pairing->dockerfile = inputs_find_dockerfile(input, pairing->builder->build.dockerfile);
    }
    array_for_each(dockerfile, input->dockerfiles, input->dockerfile_count)
        if (!pairing_uses(round->pairings, round->count, dockerfile) &&
            !pair_by_name(round, dockerfile)) {
            spare = dockerfile;
            spare_count++;
        }
    pair_by_image(round);
    if (spare_count == 1)
        pair_the_rest(round, spare);
}

struct pairing *pairing_find(const struct inputs *input, const char *chosen)
{
    const struct service *services = input->services.items;
    struct pairing *pairings = xcalloc(input->services.count, sizeof(*pairings));

    for (size_t first = 0, end = 0; first < input->services.count; first = end) {
        while (end < input->services.count && services[end].project == services[first].project)
            end++;
        pair_project(
            &(struct round){input, chosen, services + first, pairings + first, end - first});
    }
    return pairings;
}
