#include "subjects/network/proxies.h"

#include <http_parser.h>
#include <string.h>

#include "subjects/network/endpoint.h"

/* Without a port, curl tries 1080, and most others that of the scheme. */
static void add_ports_of(const char *value, struct strlist *ports)
{
    const char *scheme_end = strstr(value, "://"), *user_end = strrchr(value, '@');
    /* A password may hold any byte. */
    AUTO_FREE char *url = xasprintf("http://%s", user_end     ? user_end + 1
                                                 : scheme_end ? scheme_end + 3
                                                              : value);
    struct http_parser_url parts = {0};

    if (http_parser_parse_url(url, strlen(url), false, &parts) == 0)
        strlist_push(ports, xasprintf("%u", parts.port ?: 1080));
}

int proxies_add(const struct policy_layer *layer, const char *entry, struct strlist *ports,
                struct error *error)
{
    uint16_t port;

    (void)layer;
    if (!starts_with(entry, "${") || !ends_with(entry, "}")) {
        strlist_add(ports, entry);
        return endpoint_parse_port(entry, &port, error);
    }

    AUTO_FREE char *name = xstrndup(entry + 2, strlen(entry) - 3);

    add_ports_of(getenv(name) ?: "", ports);
    return 0;
}
