#include "subjects/network/detour.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/clock.h"

/* A ticket is one of many loopback addresses, so this takes all, but only on that device. */
static int listen_on_loopback(struct spec *spec)
{
    AUTO_CLOSE int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET};
    struct stat status;

    if (setsockopt(listener, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof("lo")) < 0 ||
        setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        listen(listener, SOMAXCONN) < 0 || fstat(listener, &status) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof(address)}) < 0)
        return -errno;
    spec_add_mark(spec, LG_MARK_CONNECT_SETTING, LG_CONNECT_RELAY_PORT, ntohs(address.sin_port));
    spec_add_mark(spec, LG_MARK_CONNECT_SETTING, LG_CONNECT_RELAY_INODE, status.st_ino);
    return take_fd(&listener);
}

static int listen_locally(struct spec *spec)
{
    AUTO_CLOSE int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "liveguard-relay/%08x%08x",
             getpid(), (unsigned)clock_ns(CLOCK_REALTIME));
    if (bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        listen(listener, SOMAXCONN) < 0)
        return -errno;
    relay_mark_name(spec, LG_MARK_DETOUR_SOCKET, &address);
    return take_fd(&listener);
}

int detour_listen(struct spec *spec, struct detour_listeners *listeners)
{
    listeners->tcp = listen_on_loopback(spec);
    listeners->local = listeners->tcp < 0 ? listeners->tcp : listen_locally(spec);
    return listeners->local < 0 ? listeners->local : 0;
}

/* An errno carries one byte. A text ends at its NUL. */
static bool fetch(const struct detour *detour, enum lg_detour_op op, size_t offset, void *bytes,
                  size_t count, bool is_text)
{
    for (unsigned char *at = bytes; count--; at++) {
        struct lg_relay_request request = {op, .socket = detour->client, .value = offset++};
        int byte = relay_ask(detour->pass, request) - LG_RELAY_BYTE;

        if (byte < 0)
            return false;
        if (!(*at = byte) && is_text)
            break;
    }
    return true;
}

#define FETCH(detour, field, into, is_text)                                                        \
    fetch(detour, LG_DETOUR_ENDPOINT, offsetof(struct lg_endpoint, field), (into),                 \
          sizeof((detour)->endpoint.field) - (is_text), is_text)

bool detour_find(struct detour *detour)
{
    struct lg_endpoint *endpoint = &detour->endpoint;

    return FETCH(detour, concerns, &endpoint->concerns, false) &&
           FETCH(detour, path, endpoint->path, true) &&
           (*endpoint->path || (FETCH(detour, address, &endpoint->address, false) &&
                                FETCH(detour, port, &endpoint->port, false) &&
                                FETCH(detour, is_local, &endpoint->is_local, false)));
}

char *detour_program(const struct detour *detour)
{
    char name[LG_COMM_BYTES] = "";

    return xstrdup(FETCH(detour, listener.comm, name, true) ? name : "");
}

int detour_connect(const struct detour *detour)
{
    const struct lg_endpoint *endpoint = &detour->endpoint;
    struct sockaddr_un local = {.sun_family = AF_UNIX};
    struct sockaddr_in6 ip6 = {.sin6_family = AF_INET6, .sin6_port = htons(endpoint->port)};
    struct sockaddr_in ip4 = {AF_INET, htons(endpoint->port), {endpoint->address.words[3]}, {0}};

    memcpy(&ip6.sin6_addr, &endpoint->address, sizeof(ip6.sin6_addr));
    memcpy(local.sun_path, endpoint->path, sizeof(local.sun_path));

    bool is_ip4 = IN6_IS_ADDR_V4MAPPED(&ip6.sin6_addr);
    struct sockaddr *address = *endpoint->path ? (void *)&local : is_ip4 ? (void *)&ip4 : &ip6;
    socklen_t size = *endpoint->path ? sizeof(local) : is_ip4 ? sizeof(ip4) : sizeof(ip6);
    AUTO_CLOSE int server = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (server < 0 || connect(server, address, size) < 0)
        return -errno;
    if (!*endpoint->path)
        setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return take_fd(&server);
}

pid_t detour_sender(const struct detour *detour)
{
    pid_t sender = 0;

    return fetch(detour, LG_DETOUR_SENDER, 0, &sender, sizeof(sender), false) ? sender : 0;
}

int detour_ask(const struct detour *detour, enum lg_detour_op op, enum lg_rule rule, __u32 detail,
               const char *text)
{
    struct lg_relay_request request = {op, .socket = detour->client, .detail = detail,
                                       .texts = {(uintptr_t)text}, .object = rule};

    if (op == LG_DETOUR_END || op == LG_DETOUR_WOULD_PASS)
        return relay_ask(detour->pass, request);
    return relay_ask_for(detour->pass, detour_sender(detour), request);
}

bool detour_passes(const struct relay *relay, const struct detour *detour, enum lg_detour_op op,
                   enum lg_rule rule, __u32 detail, const char *text)
{
    int answer = detour_ask(detour, op, rule, detail, text);
    bool has_ended = answer == LG_RELAY_GONE || (answer < LG_RELAY_NO && relay_has_ended(relay));

    /* `detach` frees a job, but what is still on its way when a `run` ends was sent under guard. */
    return answer == LG_RELAY_YES || (has_ended && !relay->spec->supervised);
}
