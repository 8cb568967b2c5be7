#include "subjects/agents/agents.h"

#include <string.h>

#include "spec/spec.h"
#include "subjects/agents/advice.h"
#include "subjects/agents/folder.h"

static void announce_policy(const struct policy *policy)
{
    if (TEXT_OF(policy, agent_name))
        notice("profile %s, since %s is a coding agent; it may keep its own state", policy->profile,
               TEXT_OF(policy, agent_name));
}

/* The caller's own value wins, since it may hold the agent's whole configuration. */
static void offer_variable(struct spec *spec, const char *pair)
{
    AUTO_FREE char *name = xstrndup(pair, strcspn(pair, "="));

    if (!getenv(name))
        strlist_push(&spec->variables, folder_fill_in(spec, pair));
    else if (strstr(pair, FOLDER_MARK))
        notice("warning: %s is set already, so %s will not hear of denials", name,
               TEXT_OF(spec, agent_name));
}

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    if (!same_string(spec->profile ?: "", AGENT_PROFILE) && !TEXT_OF(spec, agent_name))
        return 0;
    if (!spec->temp) {
        if (TEXT_OF(spec, agent_name) && !spec->audit)
            notice("warning: without `temp: private`, %s will not hear of denials",
                   TEXT_OF(spec, agent_name));
        return 0;
    }

    int r = folder_choose(spec, error);

    strlist_for_each(pair, VALUES(policy, agent_variables))
        if (r == 0)
            offer_variable(spec, pair);
    return r;
}

void agents_command(const struct spec *spec, char **argv, struct strlist *words)
{
    strlist_add(words, *argv);
    strlist_for_each(argument, VALUES(spec, agent_arguments))
        if (TEXT_OF(spec, agent_folder))
            strlist_push(words, folder_fill_in(spec, argument));
    while (*++argv)
        strlist_add(words, *argv);
}

const struct subject agents_subject = {
    .settings = LIST_OF(setting, &agents_setting, &agent_name_setting, &agent_arguments_setting,
                        &agent_variables_setting, &agent_files_setting, &agent_folder_setting),
    .announce_policy = announce_policy,
    .survey = survey,
    .begin = folder_create,
    .advise = agents_advise,
};
