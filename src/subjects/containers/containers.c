#include "subjects/containers/containers.h"

#include <fcntl.h>

#include "events/denial.h"
#include "events/lessons.h"
#include "kernel/host.h"
#include "subjects/containers/engines.h"
#include "subjects/containers/events.h"
#include "subjects/containers/relay.h"
#include "subjects/containers/settings.h"
#include "subjects/containers/settle.h"

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    (void)policy;
    return containers_survey(spec, error);
}

/* Whoever may use one of these is root in effect. */
static int vet(struct spec *spec, const struct user *member, struct error *error)
{
    if (!TEXT_OF(spec, relay))
        return 0;

    int r = user_borrow(member, error);

    spec->has_engine =
        r == 0 && (faccessat(AT_FDCWD, "/run/docker.sock", W_OK, AT_EACCESS) == 0 ||
                   faccessat(AT_FDCWD, "/run/podman/podman.sock", W_OK, AT_EACCESS) == 0);
    user_return(member);
    return r;
}

/* `run` gives the job the variables itself, as the one user that it can be. */
static void warn(const struct spec *spec)
{
    if (spec->supervised)
        return;
    if (TEXT_OF(spec, engine) && !TEXT_OF(spec, relay))
        notice("containers cannot be judged, since the caller may not use the engine, so %s %s",
               TEXT_OF(spec, engine),
               spec->audit ? "is only watched for connections" : "is closed to the job");
    else if (TEXT_OF(spec, relay) && !host_can_lead_unix_sockets())
        notice("before Linux 6.7, the job reaches %s only with the DOCKER_HOST printed here",
               TEXT_OF(spec, engine));
}

static void set_target(const struct denial *denial)
{
    container_set_target(denial->target, &denial->texts);
}

static const struct event_kind container_kind = {LG_KIND_CONTAINER, "container",
                                                 .set_target = set_target};

static void advise(const struct denial *denial)
{
    if (denial->raw->rule == LG_RULE_CONTAINER)
        container_advise(denial->event, TEXT_OF(denial->spec, relay));
}

/* An orphan that is no process is ours too. */
static bool describe(struct text *text, json_object *event)
{
    json_object *target = json_get(event, "target");

    if (json_get(target, "object"))
        container_describe(text, target);
    return json_get(target, "object");
}

/* No entry would put a container that has no cgroup here under the rules. */
static bool learn(struct lessons *lessons, json_object *event, const char *who)
{
    (void)lessons;
    (void)who;
    return same_string(json_get_text(json_get(event, "target"), "operation"), CONTAINER_UNHELD);
}

const struct subject containers_subject = {
    .settings = LIST_OF(setting, &containers_allow_setting, &engine_setting, &relay_setting),
    .kinds = LIST_OF(event_kind, &container_kind),
    .relay = &containers_relay,
    .survey = survey,
    .vet = vet,
    .warn = warn,
    .advise = advise,
    .describe = describe,
    .learn = learn,
    .settle = containers_settle,
    .settle_later = containers_settle_later,
};
