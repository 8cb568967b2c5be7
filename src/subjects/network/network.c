#include "subjects/network/network.h"

#include "subjects/network/activation.h"
#include "subjects/network/hosts.h"
#include "subjects/network/install.h"
#include "subjects/network/waiting.h"

static void finish_policy(struct policy *policy)
{
    hosts_resolve(VALUES(policy, connect_allow));
}

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    (void)policy;
    (void)error;
    activation_survey(spec);
    return 0;
}

const struct subject network_subject = {
    .settings = LIST_OF(setting, &connect_allow_setting, &remote_ports_setting, &offline_setting,
                        &shared_ports_setting),
    .kinds = LIST_OF(event_kind, &endpoint_kind),
    .finish_policy = finish_policy,
    .survey = survey,
    .install = connect_install,
    .react = waiting_end,
    .advise = network_advise,
    .describe = network_describe,
    .learn = network_learn,
};
