#include "subjects/network/hosts.h"

#include <fnmatch.h>
#include <netdb.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "subjects/network/endpoint.h"
#include "sys/errand.h"

#define PATIENCE_SECONDS 2

static const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};

static void await(const struct gaicb *lookup, int64_t deadline)
{
    for (int64_t left; gai_error((struct gaicb *)lookup) == EAI_INPROGRESS &&
                       (left = deadline - clock_ns(CLOCK_MONOTONIC)) > 0;)
        gai_suspend(&lookup, 1, &(struct timespec){left / NS_PER_SECOND, left % NS_PER_SECOND});
}

static void add_answer(struct gaicb *lookup, struct text *reply)
{
    for (const struct addrinfo *at = gai_error(lookup) ? NULL : lookup->ar_result; at;
         at = at->ai_next) {
        char text[NI_MAXHOST];

        if (!getnameinfo(at->ai_addr, at->ai_addrlen, text, sizeof(text), NULL, 0, NI_NUMERICHOST))
            text_addf(reply, "%.*s ", (int)strcspn(text, "%"), text);
    }
    text_add_bytes(reply, "", 1);
}

/*
 * Replies with a string for each name: its addresses. It is an errand, since a
 * look-up cannot be called off: its thread and its memory go with the process.
 */
static int look_up(void *context, struct text *reply, struct error *error)
{
    const struct strlist *names = context;
    struct gaicb *lookups = xcalloc(names->count, sizeof(*lookups));
    int64_t deadline = clock_ns(CLOCK_MONOTONIC) + PATIENCE_SECONDS * NS_PER_SECOND;

    for (size_t i = 0; i < names->count; i++) {
        lookups[i] = (struct gaicb){.ar_name = names->items[i], .ar_request = &hints};

        int r = getaddrinfo_a(GAI_NOWAIT, &(struct gaicb *){&lookups[i]}, 1, NULL);

        if (r != 0)
            return error_set(error, EAGAIN, "%s", gai_strerror(r));
    }
    for (size_t i = 0; i < names->count; i++) {
        await(&lookups[i], deadline);
        add_answer(&lookups[i], reply);
    }
    return 0;
}

static void ask(struct strlist *names, struct strlist *answers)
{
    AUTO_TEXT struct text reply = {0};
    struct error error = {""};

    if (errand_run((struct errand){look_up, names, .apart = true}, &reply, &error) == 0)
        strlist_split(answers, reply.data, reply.length);
    while (answers->count < names->count)
        strlist_add(answers, "");
}

static void add_addresses(struct strlist *entries, const char *answer, uint16_t port)
{
    for (size_t length; (length = strcspn(answer, " ")); answer += length + 1) {
        AUTO_FREE char *address = xstrndup(answer, length);

        strlist_push(entries, endpoint_entry(address, port));
    }
}

/* NULL unless the entry is one name. */
static char *single_name(const char *entry, uint16_t *port)
{
    return *entry == '*' ? NULL : endpoint_host_name(entry, port);
}

void hosts_resolve(const struct strlist *entries, struct strlist *addresses)
{
    AUTO_STRLIST struct strlist names = {0};
    AUTO_STRLIST struct strlist answers = {0};
    uint16_t port;

    strlist_for_each(entry, entries) {
        AUTO_FREE char *name = single_name(entry, &port);

        if (name)
            strlist_add_once(&names, name);
    }
    if (names.count)
        ask(&names, &answers);
    strlist_for_each(entry, entries) {
        AUTO_FREE char *name = single_name(entry, &port);

        if (name && answers.items)
            add_addresses(addresses, answers.items[strlist_index(&names, name)], port);
    }
}

static bool is_in_range(const char *entry, const char *host, uint16_t port)
{
    struct endpoint range, address;
    struct error error;

    return endpoint_parse(entry, &range, &error) == 0 && range.kind == ENDPOINT_RANGE &&
           endpoint_parse(host, &address, &error) == 0 && address.kind == ENDPOINT_RANGE &&
           lg_range_hash(&range.address, range.prefix, range.port ?: port) ==
               lg_range_hash(&address.address, range.prefix, port);
}

bool hosts_allow_name(const struct strlist *entries, const char *host, uint16_t port)
{
    strlist_for_each(entry, entries) {
        uint16_t only = 0;
        AUTO_FREE char *name = endpoint_host_name(entry, &only);

        if (name ? (only ?: port) == port && fnmatch(name, host, FNM_CASEFOLD) == 0
                 : is_in_range(entry, host, port))
            return true;
    }
    return false;
}

static void cleanup_addresses(struct addrinfo **addresses)
{
    if (*addresses)
        freeaddrinfo(*addresses);
}

/* They come as the kernel's side has them, with IPv4 mapped. */
static struct addrinfo *addresses_of(const char *name)
{
    const struct addrinfo mapped = {AI_V4MAPPED | AI_ALL, AF_INET6, .ai_socktype = SOCK_STREAM};
    struct addrinfo *addresses;

    return getaddrinfo(name, NULL, &mapped, &addresses) == 0 ? addresses : NULL;
}

static const void *address_in(const struct addrinfo *found)
{
    return &((const struct sockaddr_in6 *)found->ai_addr)->sin6_addr;
}

static bool is_address_of(const struct addrinfo *found, const struct lg_endpoint *endpoint)
{
    return memcmp(address_in(found), &endpoint->address, sizeof(endpoint->address)) == 0;
}

bool hosts_has_address(const char *name, const struct lg_endpoint *endpoint)
{
    CLEANUP(cleanup_addresses) struct addrinfo *addresses = addresses_of(name);

    for (const struct addrinfo *at = addresses; at; at = at->ai_next)
        if (is_address_of(at, endpoint))
            return true;
    return false;
}

bool hosts_lead_to(const struct strlist *entries, const struct lg_endpoint *endpoint)
{
    strlist_for_each(entry, entries) {
        uint16_t port = 0;
        AUTO_FREE char *name = single_name(entry, &port);

        if (name && (port ?: endpoint->port) == endpoint->port && hosts_has_address(name, endpoint))
            return true;
    }
    return false;
}

int hosts_connect(const char *name, const struct detour *detour)
{
    CLEANUP(cleanup_addresses) struct addrinfo *addresses = addresses_of(name);
    struct detour other = *detour;
    int server = -EHOSTUNREACH;

    for (const struct addrinfo *at = addresses; at && server < 0; at = at->ai_next) {
        memcpy(&other.endpoint.address, address_in(at), sizeof(other.endpoint.address));
        if (!is_address_of(at, &detour->endpoint))
            server = detour_connect(&other);
    }
    return server;
}
