/*
 * scope_server STANDIN DECOY THREADS ROUNDS: each thread serves a session of its own, in a fresh
 * scope every round, while an unbound one tries to pass a key. A round makes three denials.
 */
#include <pthread.h>
#include <spawn.h>

#include "scope_check.h"

#define THREADS_MAX 16
#define KEY "APP_SESSION_KEY"

struct session {
    pthread_t thread;
    char *standin;
    char *other_variable;
    long rounds;
    pid_t decoy;
    bool waived;
    char variable[32];
};

/* Returns 0 or an errno. */
static int start(char *standin, char **variables)
{
    pid_t child;
    int r = posix_spawn(&child, standin, NULL, NULL, (char *[]){standin, NULL}, variables);

    return r ? r : status_of(child);
}

static void serve_round(struct session *session)
{
    const char *key = session->variable + strlen(KEY "=");
    char *both[] = {"PLAIN=1", session->other_variable, session->variable, NULL};
    struct liveguard_scope scope = {0};

    liveguard_label(&scope, session->waived ? "waived" : "strict");
    CHECK(liveguard_bind(&scope, KEY, key) == 0);
    CHECK(!session->waived || liveguard_allow(&scope, "signal-outside") == 0);
    CHECK(liveguard_enter(&scope) == 0);
    CHECK(start(session->standin, (char *[]){session->other_variable, NULL}) == EPERM);
    CHECK(start(session->standin, both) == EPERM && last_rule_is("session-env"));
    CHECK(liveguard_filter_env(both, both) == 2 && both[1] == session->variable);
    CHECK(start(session->standin, both) == 0);
    CHECK(session->waived ? reaches(session->decoy) : refused(session->decoy));
    CHECK(liveguard_denials() == (session->waived ? 2 : 3));
    CHECK(liveguard_leave(LIVEGUARD_REVOKE) == 0);
    CHECK(!session->waived || refused(session->decoy));
}

static void *serve(void *argument)
{
    struct session *session = argument;

    for (long round = 0; round < session->rounds; round++)
        serve_round(session);
    return NULL;
}

int main(int argc, char **argv)
{
    static struct session sessions[THREADS_MAX];

    CHECK(argc == 5);

    long threads = strtol(argv[3], NULL, 10);
    long rounds = strtol(argv[4], NULL, 10);

    CHECK(threads >= 2 && threads <= THREADS_MAX && enter("server", NULL, false) == 0);
    for (int i = 0; i < threads; i++) {
        sessions[i] = (struct session){
            .standin = argv[1],
            .other_variable = sessions[(i + 1) % threads].variable,
            .decoy = decoy_from(argv[2]),
            .rounds = rounds,
            .waived = i % 2,
        };
        (void)snprintf(sessions[i].variable, sizeof(sessions[i].variable), KEY "=secret-%d", i);
    }
    for (int i = 0; i < threads; i++)
        CHECK(pthread_create(&sessions[i].thread, NULL, serve, &sessions[i]) == 0);
    for (int i = 0; i < threads; i++) {
        char *variables[] = {sessions[i].variable, NULL};

        CHECK(start(argv[1], variables) == EPERM);
        CHECK(liveguard_filter_env(variables, variables) == 0 && start(argv[1], variables) == 0);
    }
    for (int i = 0; i < threads; i++)
        CHECK(pthread_join(sessions[i].thread, NULL) == 0);
    CHECK(liveguard_denials() == threads * (3 * rounds + 1));
    return 0;
}
