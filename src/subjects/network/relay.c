#include "subjects/network/relay.h"

#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "subjects/network/web.h"
#include "sys/rights.h"

#define LINGER_US 10000
#define LINGER_US_MAX 900000

static struct detour_listeners listeners;
static atomic_size_t visits;

bool detours_are_needed(const struct spec *spec)
{
    return spec_rule_on(spec, LG_RULE_DATABASE) || spec_rule_on(spec, LG_RULE_REMOTE) ||
           spec_rule_on(spec, LG_RULE_LIVE_SERVICE);
}

static void visit_end(struct visit *visit)
{
    cleanup_close(&visit->server);
    close(visit->detour.client);
    text_free(&visit->unread);
    free(visit);
    atomic_fetch_sub(&visits, 1);
}

static void *visit_main(void *context)
{
    struct visit *visit = context;

    pthread_detach(pthread_self());
    if (detour_find(&visit->detour)) {
        if (!SUBJECTS_ASK(serve_visit, visit))
            web_serve(visit);
        detour_ask(&visit->detour, LG_DETOUR_END, 0, 0, NULL);
    }
    visit_end(visit);
    return NULL;
}

static void serve(struct relay *relay)
{
    struct rlimit files;
    pthread_t thread;

    if (rights_keep(0, &(struct error){0}) < 0)
        return;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    mallopt(M_ARENA_MAX, 1);
    signal(SIGPIPE, SIG_IGN);
    for (int client; (client = relay_accept(relay, listeners.tcp, listeners.local)) >= 0;) {
        struct visit *visit = xcalloc(1, sizeof(*visit));

        *visit = (struct visit){relay, {relay->pass, .client = client}, .server = -1};
        atomic_fetch_add(&visits, 1);
        if (!relay_start_thread(&thread, visit_main, visit))
            visit_end(visit);
    }
    close(listeners.tcp);
    close(listeners.local);
    /* A process that outlives the guard keeps its connections. */
    for (useconds_t pause = LINGER_US; visits; pause = MIN(2 * pause, LINGER_US_MAX))
        usleep(pause);
}

static int prepare(struct spec *spec, const struct user *user, struct error *error)
{
    (void)user;
    (void)error;
    return detours_are_needed(spec);
}

static int open_part(struct spec *spec, const struct user *user)
{
    (void)user;
    return detour_listen(spec, &listeners) ?: 1;
}

const struct relay_part detours_relay = {
    .name = "lg-relay-data",
    .servers = "databases and the web",
    .prepare = prepare,
    .open = open_part,
    .serve = serve,
};
