/*
 * scope_churn DECOY THREADS: threads enter and leave more scopes than the table holds, while one
 * more reads the count and the last rule of the scope around them. Prints the denials made.
 */
#include <pthread.h>

#include "scope_check.h"

#define THREADS_MAX 8
#define ROUNDS 8400
#define DENIALS (2L * ROUNDS)

struct targets {
    pid_t decoy;
    pid_t sibling;
    long rounds;
};

static void *churn(void *argument)
{
    const struct targets *targets = argument;

    for (long round = 0; round < targets->rounds; round++) {
        CHECK(enter("churn", NULL, true) == 0);
        CHECK(refused(targets->decoy) && refused(targets->sibling));
        CHECK(liveguard_denials() == 2 && liveguard_leave(0) == 0);
    }
    return NULL;
}

static void watch(void)
{
    char id[LIVEGUARD_RULE_ID_MAX + 1];

    for (long seen = 0; seen < DENIALS;) {
        long count = liveguard_denials();

        CHECK(count >= seen && liveguard_last_rule(id, sizeof(id)) >= 0);
        CHECK(!count || strcmp(id, "signal-outside") == 0 || strcmp(id, "signal-sibling") == 0);
        seen = count;
    }
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS_MAX];

    CHECK(argc == 3 && enter("all", NULL, false) == 0);

    long count = strtol(argv[2], NULL, 10);

    CHECK(count > 0 && count <= THREADS_MAX && ROUNDS % count == 0);

    struct targets targets = {decoy_from(argv[1]), start_sleeper(), ROUNDS / count};

    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, churn, &targets) == 0);
    watch();
    for (int i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(stops(targets.sibling));
    return printf("%ld\n", liveguard_denials()) < 0;
}
