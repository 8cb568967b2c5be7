#include "subjects/network/settings.h"

#include "kernel/hooks.h"
#include "layout.h"
#include "policy/layer.h"
#include "subjects/commands/commands.h"
#include "subjects/network/abi.h"
#include "subjects/network/endpoint.h"
#include "subjects/network/hosts.h"
#include "subjects/network/proxies.h"

static int add_endpoint(const struct policy_layer *layer, const char *text, struct strlist *list,
                        struct error *error)
{
    if (!endpoint_is_path(text))
        return endpoint_add(text, list, error);

    AUTO_STRLIST struct strlist paths = {0};
    int result = layer_add_path(layer, text, true, &paths, error);

    for (size_t i = 0; result == 0 && i < paths.count; i++)
        result = endpoint_add(paths.items[i], list, error);
    return result;
}

static int check_port(const char *text, struct error *error)
{
    uint64_t port;

    if (parse_number(text, UINT16_MAX, &port) < 0 || port == 0)
        return error_set(error, EINVAL, "\"%.100s\" is not a port", text);
    return 0;
}

static int check_range(const char *text, struct error *error)
{
    struct endpoint endpoint;
    int r = endpoint_parse(text, &endpoint, error);

    if (r == 0 && endpoint.kind != ENDPOINT_RANGE)
        return error_set(error, EINVAL, "\"%.100s\" is not an address or a range", text);
    return r;
}

static char *glob_of_socket(const char *entry)
{
    return *entry == '/' || *entry == '@' ? xstrdup(entry) : NULL;
}

static __u64 port_number(const char *port)
{
    return strtoull(port, NULL, 10);
}

static int amend_endpoint(struct spec *spec, bool adds, const char *entry, struct error *error)
{
    int r =
        spec_amend_exceptions(spec, &connect_allow_setting, HOOKS_OF_NETWORK, adds, entry, error);

    strlist_free(VALUES(spec, addresses));
    hosts_resolve(VALUES(spec, connect_allow), VALUES(spec, addresses));
    return r;
}

const struct setting connect_allow_setting = {
    .name = "connect.allow",
    .help =
        "Local ports, socket paths, @NAME, program:NAME, or HOST[:PORT] with a name, *.DOMAIN, an "
        "address or a CIDR range.",
    .flag = {"allow-connect", "ENDPOINT",
             "let the job talk to this port, socket, program:NAME or HOST[:PORT]"},
    .add = add_endpoint,
    .is_exception = true,
    .table = LG_TABLE_SOCKETS,
    .separators = "/",
    .glob_of = glob_of_socket,
    .status = "allowed.connect",
    .title = "may also talk to",
    .amend = amend_endpoint,
    .opens = "whatever answers at this address, for any request",
};

const struct setting remote_ports_setting = {
    .name = "connect.remote-ports",
    .help = "Ports that are open on every other machine.",
    .check = check_port,
    .keeps_repeats = true,
    .is_exception = true,
};

const struct setting offline_setting = {
    .name = "connect.offline",
    .form = SETTING_BOOL,
    .help = "Close the remote-ports and the fetch-ports too.",
    .fallback = "false",
    .flag = {"offline", NULL,
             "let the job talk to no other machine, but for those that are allowed"},
    .turns_on = RULE_BIT(REMOTE),
    .status = "offline",
};

const struct setting shared_ports_setting = {
    .name = "connect.shared-ports",
    .help = "UDP ports that the job may bind beside a process outside it.",
    .check = check_port,
    .is_exception = true,
    .mark = LG_MARK_SHARED_PORT,
    .hash = port_number,
    .opens = "this port, whoever else receives on it",
    .doubt = "it takes clients from a server outside the job",
};

const struct setting fetchers_setting = {
    .name = "connect.fetchers",
    .form = SETTING_NODE,
    .help = "Commands that may download, as patterns of a command rule.",
    .schema = ONE_OR_MORE("fetcher"),
    .read = commands_read_fetchers,
};

const struct setting tests_setting = {
    .name = "connect.tests",
    .form = SETTING_NODE,
    .help = "Commands that run tests. They inherit no right to download or to browse.",
    .schema = ONE_OR_MORE("pattern"),
    .read = commands_read_tests,
};

const struct setting fetch_ports_setting = {
    .name = "connect.fetch-ports",
    .help = "Ports that are open to a fetcher on every other machine.",
    .check = check_port,
    .is_exception = true,
};

const struct setting proxies_setting = {
    .name = "connect.proxies",
    .help = "The ports of proxies, or as ${NAME}, variables that name one.",
    .add = proxies_add,
    .is_exception = true,
};

const struct setting web_ports_setting = {
    .name = "connect.web-ports",
    .help = "Ports of other machines on which hosts are told apart by name.",
    .check = check_port,
    .is_exception = true,
};

const struct setting silent_setting = {
    .name = "connect.silent",
    .help = "Ranges in which nobody answers, so that a connection must time out.",
    .check = check_range,
    .is_exception = true,
};

const struct setting browse_setting = {
    .name = "connect.browse",
    .form = SETTING_BOOL,
    .help = "Let all but tests use the fetch-ports, and GET from live servers on this machine.",
    .fallback = "false",
};

const struct setting addresses_setting = {.name = "connect.addresses", .form = SETTING_FACT};
