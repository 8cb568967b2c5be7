#include "subjects/network/network.h"

#include <sys/stat.h>

#include "subjects/network/activation.h"
#include "subjects/network/hosts.h"
#include "subjects/network/install.h"
#include "subjects/network/relay.h"
#include "subjects/network/waiting.h"

#define OWN_NET "/proc/self/ns/net"

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    struct stat net;

    (void)policy;
    if (!detours_are_needed(spec))
        return 0;
    if (stat(OWN_NET, &net) < 0)
        return error_errno(error, "cannot read %s", OWN_NET);
    spec_add_mark(spec, LG_MARK_CONNECT_SETTING, LG_CONNECT_HOME_NET, net.st_ino);
    hosts_resolve(VALUES(spec, connect_allow), VALUES(spec, addresses));
    activation_survey(spec);
    return 0;
}

const struct subject network_subject = {
    .settings = LIST_OF(setting, &connect_allow_setting, &remote_ports_setting, &offline_setting,
                        &shared_ports_setting, &fetchers_setting, &tests_setting,
                        &fetch_ports_setting, &proxies_setting, &web_ports_setting, &silent_setting,
                        &browse_setting, &addresses_setting),
    .kinds = LIST_OF(event_kind, &endpoint_kind),
    .relay = &detours_relay,
    .survey = survey,
    .update = connect_update,
    .react = waiting_end,
    .advise = network_advise,
    .describe = network_describe,
    .learn = network_learn,
};
