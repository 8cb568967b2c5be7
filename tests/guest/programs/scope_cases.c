/* scope_cases CASE DECOY: one use of liveguard.h. It says what did not hold, and exits with 1. */
#include <pthread.h>

#include "scope_check.h"

#define DEPTH_MAX 16
#define SCOPES_MAX 8192

static void *refused_in_thread(void *decoy)
{
    CHECK(refused(*(pid_t *)decoy));
    CHECK(liveguard_leave(0) == -ENOENT);
    return NULL;
}

static void inheritance(pid_t decoy)
{
    pthread_t thread;

    CHECK(enter("outer", NULL, false) == 0);
    CHECK(pthread_create(&thread, NULL, refused_in_thread, &decoy) == 0);
    CHECK(pthread_join(thread, NULL) == 0);

    pid_t child = fork();

    if (child == 0)
        _exit(liveguard_leave(0) != -ENOENT || enter("", NULL, false) < 0 || !refused(decoy));
    CHECK(status_of(child) == 0);
    CHECK(enter("inner", NULL, false) == 0 && refused(decoy) && liveguard_denials() == 1);
    CHECK(liveguard_leave(0) == 0 && liveguard_denials() == 3);
    CHECK(liveguard_leave(0) == 0 && refused(decoy) && liveguard_denials() == 0);
}

static void isolation(pid_t decoy)
{
    pid_t older = start_sleeper();

    CHECK(enter("first", NULL, true) == 0);
    CHECK(refused(older) && last_rule_is("signal-sibling") && kill(older, 0) == 0);
    CHECK(refused(decoy) && last_rule_is("signal-outside"));

    pid_t own = start_sleeper();
    pid_t sibling = start_sleeper();

    CHECK(enter("isolated inside", NULL, true) == 0 && refused(own));

    pid_t inner = start_sleeper();

    CHECK(liveguard_leave(0) == 0 && stops(inner));
    CHECK(enter("plain inside", NULL, false) == 0 && refused(older) && stops(own));
    CHECK(liveguard_leave(0) == 0 && liveguard_leave(0) == 0);
    CHECK(enter("second", NULL, true) == 0 && refused(sibling));
    CHECK(enter("waived", "signal-sibling", false) == 0 && stops(sibling));
    CHECK(liveguard_leave(0) == 0 && liveguard_leave(0) == 0 && stops(older));
}

/* Whether a child that was started under a waiver still has it after the scope is left. */
static bool child_keeps_waiver(pid_t decoy, unsigned flags)
{
    int gate[2];
    char byte;

    CHECK(pipe(gate) == 0 && enter("left", "all", false) == 0);

    pid_t child = fork();

    if (child == 0)
        _exit(read(gate[0], &byte, 1) == 1 && reaches(decoy));
    CHECK(liveguard_leave(flags) == 0 && write(gate[1], "", 1) == 1);
    return status_of(child) == 1;
}

static void waivers(pid_t decoy)
{
    CHECK(liveguard_rule("signal-outside") == LIVEGUARD_RULE_WAIVABLE);
    CHECK(liveguard_rule("signal-protected") == LIVEGUARD_RULE_FIXED);
    CHECK(liveguard_rule("signal") == LIVEGUARD_RULE_UNKNOWN);
    CHECK(enter("other rule", "path", false) == 0 && refused(decoy));
    CHECK(enter("waived", "signal-outside", false) == 0 && reaches(decoy));
    CHECK(enter("below", NULL, false) == 0 && reaches(decoy) && liveguard_denials() == 0);
    CHECK(liveguard_leave(0) == 0 && liveguard_leave(0) == 0 && refused(decoy));
    CHECK(child_keeps_waiver(decoy, 0));
    CHECK(!child_keeps_waiver(decoy, LIVEGUARD_REVOKE));
}

static void counts(pid_t decoy)
{
    char cut[4];

    CHECK(enter("counts", NULL, false) == 0 && liveguard_denials() == 0 && last_rule_is(""));
    for (long count = 1; count <= 1030; count++)
        CHECK(refused(decoy) && liveguard_denials() == count);
    CHECK(liveguard_last_rule(cut, sizeof(cut)) == 3 && strcmp(cut, "sig") == 0);
    CHECK(liveguard_last_rule(cut, 0) == -EINVAL);
}

static void limits(pid_t decoy)
{
    struct liveguard_scope scope = {0};
    char name[] = "A";

    for (int i = 0; i < LIVEGUARD_BINDINGS_MAX; i++, name[0]++) {
        CHECK(liveguard_bind(&scope, name, "value") == 0);
        CHECK(i >= LIVEGUARD_WAIVERS_MAX - 1 || liveguard_allow(&scope, name) == 0);
    }
    CHECK(liveguard_allow(&scope, "signal-outside") == 0);
    CHECK(liveguard_allow(&scope, "more") == -E2BIG);
    CHECK(liveguard_bind(&scope, "more", "") == -E2BIG);
    CHECK(liveguard_bind(&scope, "A=", "") == -EINVAL && liveguard_enter(&scope) == 0);
    for (int depth = 1; depth < DEPTH_MAX; depth++)
        CHECK(enter("", NULL, false) == 0);
    CHECK(enter("", NULL, false) == -ELOOP && reaches(decoy));
    CHECK(liveguard_keeps("`=value") && !liveguard_keeps("`=other"));
}

/* Each sleeper keeps a chain of scopes alive. */
static void full_table(pid_t decoy)
{
    static pid_t holders[SCOPES_MAX];
    int held = 0;
    int r = 0;

    CHECK(enter("before", NULL, true) == 0);
    while (r != -ENOSPC) {
        int depth = 0;

        while ((r = enter("", NULL, false)) == 0)
            depth++;
        CHECK(held < SCOPES_MAX);
        holders[held++] = start_sleeper();
        while (depth-- > 0)
            CHECK(liveguard_leave(0) == 0);
    }
    CHECK(held > SCOPES_MAX / DEPTH_MAX);
    CHECK(enter("no room", "all", false) == -ENOSPC && refused(decoy));

    pid_t child = fork();

    if (child == 0)
        _exit(!refused(decoy));
    CHECK(status_of(child) == 0 && liveguard_denials() == 2);
    while (held-- > 0)
        CHECK(stops(holders[held]));
    /* The kernel frees a task a little after it is reaped. */
    for (int tries = 0; enter("room again", NULL, false) < 0; tries++)
        CHECK(tries < 1000 && usleep(10000) == 0);
}

static void unguarded(pid_t decoy)
{
    char *variables[] = {"APP_SESSION_KEY=a", NULL};
    char id[8] = "stale";

    errno = EDOM;
    CHECK(liveguard_state() == LIVEGUARD_NONE && enter("none", NULL, true) == -ENOSYS);
    CHECK(liveguard_denials() == -ENOSYS && liveguard_leave(0) == -ENOSYS);
    CHECK(liveguard_last_rule(id, sizeof(id)) == -ENOSYS && !id[0]);
    CHECK(liveguard_filter_env(variables, variables) == 1 && errno == EDOM && reaches(decoy));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(pid_t decoy);
    } cases[] = {
        {"inheritance", inheritance}, {"isolation", isolation}, {"waivers", waivers},
        {"counts", counts},           {"limits", limits},       {"full-table", full_table},
        {"unguarded", unguarded},
    };

    for (size_t i = 0; argc == 3 && i < sizeof(cases) / sizeof(cases[0]); i++)
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run(decoy_from(argv[2]));
            return 0;
        }
    return 2;
}
