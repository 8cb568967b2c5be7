#include "subjects/containers/kernel.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/alloc.h"
#include "run/channel.h"
#include "subjects/containers/abi.h"
#include "subjects/containers/api.h"
#include "subjects/containers/events.h"

static bool report(const struct owner *owner, int socket, enum lg_containers_relay_op op,
                   const char *operation, const char *object, const char *name)
{
    struct ucred peer = channel_peer(socket);

    return relay_ask_for(owner->pass, peer.pid,
                         (struct lg_relay_request){
                             .op = op,
                             .socket = socket,
                             .uid = peer.uid,
                             .texts = {(uintptr_t)operation, (uintptr_t)object, (uintptr_t)name},
                         }) == LG_RELAY_YES;
}

bool kernel_lets_pass(const struct owner *owner, int socket, const char *operation,
                      const char *object, const char *name)
{
    return report(owner, socket, LG_RELAY_OBJECT, operation, object, name);
}

bool kernel_report_unheld(const struct owner *owner, int socket, json_object *container)
{
    return report(owner, socket, LG_RELAY_REMARK, CONTAINER_UNHELD, "container",
                  api_name(container));
}

static bool tell(const struct owner *owner, int socket, json_object *container,
                 enum lg_containers_relay_op op, __u64 endpoint)
{
    AUTO_FREE char *label = xasprintf("container %s", api_name(container));
    const char *id = api_text(json_get(container, "Id"));
    __u64 digits[2] = {0};

    memcpy(digits, id, strnlen(id, sizeof(digits)));
    return relay_ask(owner->pass,
                     (struct lg_relay_request){.op = op,
                                               .socket = socket,
                                               .object = lg_container_key(digits[0], digits[1]),
                                               .value = endpoint,
                                               .texts = {(uintptr_t)label}}) == LG_RELAY_YES;
}

static bool add(const struct owner *owner, int socket, json_object *container,
                enum lg_containers_relay_op op, __u64 endpoint)
{
    return tell(owner, socket, container, op, endpoint) ||
           (tell(owner, socket, container, LG_RELAY_MAKE_ROOM, 0) &&
            tell(owner, socket, container, op, endpoint));
}

static bool is_free(uint16_t port)
{
    AUTO_CLOSE int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in any = {.sin_family = AF_INET, .sin_port = htons(port)};

    return setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           bind(probe, (struct sockaddr *)&any, sizeof(any)) == 0;
}

/* `ports` maps "80/tcp" to its bindings on this machine. */
static bool add_ports(const struct owner *owner, int socket, json_object *container,
                      json_object *ports, bool only_free)
{
    bool worked = true;
    uint64_t port;

    if (!json_object_is_type(ports, json_type_object))
        return true;
    json_object_object_foreach(ports, inner, bindings) {
        json_for_each(binding, bindings)
            if (!ends_with(inner, "/udp") && !ends_with(inner, "/sctp") &&
                parse_number(json_get_text(binding, "HostPort"), UINT16_MAX, &port) == 0 && port &&
                (!only_free || is_free(port)))
                worked &= add(owner, socket, container, LG_RELAY_ENDPOINT, lg_port_key(port));
    }
    return worked;
}

/* A client may be polling a fixed port already. One that is taken stays its holder's. */
bool kernel_expect_start(const struct owner *owner, int socket, json_object *container)
{
    return add(owner, socket, container, LG_RELAY_STARTING, 0) &&
           add_ports(owner, socket, container,
                     json_get(json_get(container, "HostConfig"), "PortBindings"), true);
}

bool kernel_add_container(const struct owner *owner, int socket, json_object *container)
{
    return add(owner, socket, container, LG_RELAY_CONTAINER, 0);
}

bool kernel_holds(const struct owner *owner, int socket, json_object *container)
{
    return tell(owner, socket, container, LG_RELAY_IS_HELD, 0);
}

static bool add_address(const struct owner *owner, int socket, json_object *container,
                        const char *prefix, const char *address)
{
    AUTO_FREE char *text = xasprintf("%s%s", prefix, address);
    struct lg_address binary;

    return inet_pton(AF_INET6, text, &binary) != 1 ||
           add(owner, socket, container, LG_RELAY_ENDPOINT, lg_address_key(&binary));
}

bool kernel_add_endpoints(const struct owner *owner, int socket, json_object *container)
{
    json_object *settings = json_get(container, "NetworkSettings");
    json_object *networks = json_get(settings, "Networks");
    bool worked = add_ports(owner, socket, container, json_get(settings, "Ports"), false);

    if (!json_object_is_type(networks, json_type_object))
        return worked;
    json_object_object_foreach(networks, name, network) {
        (void)name;
        worked &=
            add_address(owner, socket, container, "::ffff:", json_get_text(network, "IPAddress"));
        worked &=
            add_address(owner, socket, container, "", json_get_text(network, "GlobalIPv6Address"));
    }
    return worked;
}
