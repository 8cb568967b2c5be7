#include "subjects/network/hosts.h"

#include <netdb.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "subjects/network/endpoint.h"
#include "sys/errand.h"

#define PATIENCE_SECONDS 2
#define FAILURE '!'

static void await(const struct gaicb *lookup, int64_t deadline)
{
    for (int64_t left; gai_error((struct gaicb *)lookup) == EAI_INPROGRESS &&
                       (left = deadline - clock_ns(CLOCK_MONOTONIC)) > 0;)
        gai_suspend(&lookup, 1, &(struct timespec){left / NS_PER_SECOND, left % NS_PER_SECOND});
}

static void add_answer(struct gaicb *lookup, struct text *reply)
{
    int r = gai_error(lookup);

    if (r == EAI_INPROGRESS)
        text_addf(reply, "%cno answer in %d s", FAILURE, PATIENCE_SECONDS);
    else if (r != 0)
        text_addf(reply, "%c%s", FAILURE, gai_strerror(r));
    for (const struct addrinfo *at = r == 0 ? lookup->ar_result : NULL; at; at = at->ai_next) {
        char text[NI_MAXHOST];

        if (!getnameinfo(at->ai_addr, at->ai_addrlen, text, sizeof(text), NULL, 0, NI_NUMERICHOST))
            text_addf(reply, "%.*s ", (int)strcspn(text, "%"), text);
    }
    text_add_bytes(reply, "", 1);
}

/*
 * Replies with a string for each name: its addresses, or FAILURE and why. It is an errand, since a
 * look-up cannot be called off: its thread and its memory go with the process.
 */
static int look_up(void *context, struct text *reply, struct error *error)
{
    static const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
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
        strlist_push(answers, xasprintf("%c%s", FAILURE, error.text));
}

static void add_addresses(struct strlist *entries, const char *answer, uint16_t port)
{
    for (size_t length; (length = strcspn(answer, " ")); answer += length + 1) {
        AUTO_FREE char *address = xstrndup(answer, length);

        strlist_push(entries, endpoint_entry(address, port));
    }
}

void hosts_resolve(struct strlist *entries)
{
    AUTO_STRLIST struct strlist names = {0};
    AUTO_STRLIST struct strlist answers = {0};
    struct strlist resolved = {0};
    uint16_t port;

    strlist_for_each(entry, entries) {
        AUTO_FREE char *name = endpoint_host_name(entry, &port);

        if (name)
            strlist_add_once(&names, name);
    }
    if (names.count)
        ask(&names, &answers);
    if (!answers.items)
        return;
    strlist_for_each(entry, entries) {
        AUTO_FREE char *name = endpoint_host_name(entry, &port);
        const char *answer = name ? answers.items[strlist_index(&names, name)] : NULL;

        if (!answer)
            strlist_add(&resolved, entry);
        else if (*answer == FAILURE)
            notice("warning: connect.allow: cannot resolve \"%s\" (%s), so it allows nothing",
                   entry, answer + 1);
        else
            add_addresses(&resolved, answer, port);
    }
    strlist_free(entries);
    *entries = resolved;
}
