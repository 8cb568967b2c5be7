#include "subjects/databases/databases.h"

#include "subjects/databases/events.h"
#include "subjects/databases/serve.h"
#include "subjects/databases/settings.h"

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    (void)error;
    if (policy->rules[LG_RULE_DATABASE].state == RULE_OFF)
        spec_add_mark(spec, LG_MARK_ANY_DATABASE, 0, true);
    return 0;
}

static void started(const struct spec *spec)
{
    if (databases_are_relayed(spec) && TEXT_OF(spec, relay_pid) && !spec->member)
        door_open(spec);
}

const struct subject databases_subject = {
    .settings = LIST_OF(setting, &databases_allow_setting, &read_others_setting, &servers_setting,
                        &sockets_setting),
    .survey = survey,
    .started = started,
    .serve_visit = databases_serve,
    .advise = databases_advise,
    .describe = databases_describe,
};
