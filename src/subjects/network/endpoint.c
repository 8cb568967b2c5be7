#include "subjects/network/endpoint.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "policy/glob.h"

#define PROGRAM_PREFIX "program:"
#define IPV4_BITS 32

/* HOST[/PREFIX][:PORT], taken apart. */
struct host {
    char *name;
    char *prefix; /* within `name`'s allocation, or NULL */
    uint16_t port;
};

static void host_free(struct host *host)
{
    free(host->name);
}

static bool consists_of(const char *text, const char *letters)
{
    return !text[strspn(text, letters)];
}

bool endpoint_is_path(const char *entry)
{
    const char *slash = strchr(entry, '/');

    if (*entry == '@' || *entry == '[' || starts_with(entry, PROGRAM_PREFIX))
        return false;
    /* A range has an address before its slash: one with a colon, or of digits and dots. */
    if (slash && (memchr(entry, ':', slash - entry) ||
                  (isdigit((unsigned char)*entry) && entry + strspn(entry, DIGITS ".") == slash)))
        return false;
    return slash || *entry == '~' || *entry == '$';
}

int endpoint_parse_port(const char *text, uint16_t *port, struct error *error)
{
    uint64_t number;

    if (parse_number(text, UINT16_MAX, &number) < 0 || !number)
        return error_set(error, EINVAL, "bad port \"%.100s\": expected a number from 1 to 65535",
                         text);
    *port = number;
    return 0;
}

static int split_host(const char *entry, struct host *host, struct error *error)
{
    char *name = host->name = xstrdup(entry + (*entry == '['));
    char *colon = strrchr(name, ':');

    if (*entry == '[') {
        char *end = strchr(name, ']');

        if (!end || (end[1] && end[1] != ':' && end[1] != '/'))
            return error_set(error, EINVAL, "bad address \"%.200s\": expected [ADDRESS]:PORT",
                             entry);
        memmove(end, end + 1, strlen(end));
        colon = strchr(end, ':');
    } else if (colon && colon != strchr(name, ':') &&
               (!strchr(name, '/') || colon < strchr(name, '/'))) {
        colon = NULL; /* it is part of an IPv6 address */
    }
    if (colon)
        *colon = '\0';
    host->prefix = strchr(name, '/');
    if (host->prefix)
        *host->prefix++ = '\0';
    return colon ? endpoint_parse_port(colon + 1, &host->port, error) : 0;
}

static int parse_range(const struct host *host, struct endpoint *endpoint, struct error *error)
{
    bool is_ipv6 = strchr(host->name, ':');
    uint64_t most = is_ipv6 ? LG_ADDRESS_BITS : IPV4_BITS, prefix = most;

    endpoint->kind = ENDPOINT_RANGE;
    endpoint->port = host->port;
    endpoint->address.words[2] = htonl(0xffff);
    if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, host->name,
                  &endpoint->address.words[is_ipv6 ? 0 : 3]) != 1)
        return error_set(error, EINVAL, "\"%.200s\" is not an IPv%d address", host->name,
                         is_ipv6 ? 6 : 4);
    if (host->prefix && parse_number(host->prefix, most, &prefix) < 0)
        return error_set(error, EINVAL,
                         "bad range \"%s/%.100s\": the prefix is a number from 0 to %d", host->name,
                         host->prefix, (int)most);
    endpoint->prefix = prefix + LG_ADDRESS_BITS - most;
    return 0;
}

/* Returns 1 for an entry that starts with a host. */
static int parse_local(const char *entry, struct endpoint *endpoint, struct error *error)
{
    *endpoint = (struct endpoint){.kind = ENDPOINT_SOCKET, .name = entry};
    if (!*entry || same_string(entry, "@"))
        return error_set(error, EINVAL, "an entry is empty");
    if (*entry == '/' || *entry == '@')
        return glob_check(entry, error);
    if (starts_with(entry, PROGRAM_PREFIX)) {
        endpoint->kind = ENDPOINT_PROGRAM;
        endpoint->name = entry + strlen(PROGRAM_PREFIX);
        if (!*endpoint->name || *endpoint->name == ' ' || strpbrk(endpoint->name, "/*?"))
            return error_set(error, EINVAL,
                             "bad entry \"%.200s\": expected program:NAME, with the "
                             "program's exact name and no path",
                             entry);
        return 0;
    }
    endpoint->kind = ENDPOINT_PORT;
    /* A range of ports would otherwise be looked up as a name. */
    return consists_of(entry, DIGITS "-") ? endpoint_parse_port(entry, &endpoint->port, error) : 1;
}

static bool is_name(const struct host *host)
{
    return !strchr(host->name, ':') && !consists_of(host->name, DIGITS ".");
}

static int parse_name(const struct host *host, struct endpoint *endpoint, struct error *error)
{
    const char *rest = host->name + (starts_with(host->name, "*.") ? 2 : 0);

    endpoint->kind = ENDPOINT_NAME;
    endpoint->port = host->port;
    if (!*rest || !consists_of(rest, ALNUM "-_.") || host->prefix)
        return error_set(error, EINVAL, "\"%.200s\" is not the name of a host%s", host->name,
                         strchr(host->name, '*') ? "; a star can only lead, as in *.DOMAIN" : "");
    return 0;
}

int endpoint_parse(const char *entry, struct endpoint *endpoint, struct error *error)
{
    CLEANUP(host_free) struct host host = {0};
    int r = parse_local(entry, endpoint, error);

    if (r <= 0)
        return r;
    if (strstr(entry, "://"))
        return error_set(error, EINVAL, "expected HOST:PORT, not a URL");
    r = split_host(entry, &host, error);
    if (r < 0)
        return r;
    return is_name(&host) ? parse_name(&host, endpoint, error)
                          : parse_range(&host, endpoint, error);
}

char *endpoint_address_text(const struct lg_address *address)
{
    char text[INET6_ADDRSTRLEN];
    struct in6_addr whole;

    memcpy(&whole, address, sizeof(whole));
    return xstrdup(IN6_IS_ADDR_V4MAPPED(&whole)
                       ? inet_ntop(AF_INET, &address->words[3], text, sizeof(text))
                       : inet_ntop(AF_INET6, &whole, text, sizeof(text)));
}

char *endpoint_entry(const char *address, unsigned port)
{
    if (!port)
        return xstrdup(address);
    return strchr(address, ':') ? xasprintf("[%s]:%u", address, port)
                                : xasprintf("%s:%u", address, port);
}

char *endpoint_host_name(const char *entry, uint16_t *port)
{
    CLEANUP(host_free) struct host host = {0};
    struct endpoint endpoint;
    struct error error;

    if (parse_local(entry, &endpoint, &error) <= 0 || split_host(entry, &host, &error) < 0 ||
        !is_name(&host))
        return NULL;
    *port = host.port;
    if (ends_with(host.name, "."))
        host.name[strlen(host.name) - 1] = '\0';
    return TAKE(host.name);
}

int endpoint_add(const char *entry, struct strlist *entries, struct error *error)
{
    struct endpoint endpoint;
    int r = endpoint_parse(entry, &endpoint, error);

    if (r < 0)
        return r;
    strlist_add(entries, entry);

    AUTO_FREE char *real = *entry == '/' ? path_future(entry) : NULL;

    if (real && !same_string(real, entry) && glob_check(real, &(struct error){0}) == 0)
        strlist_add(entries, real);
    return 0;
}
