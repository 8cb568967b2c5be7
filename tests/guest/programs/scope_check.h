/* What the programs that test liveguard.h share. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liveguard.h"

#define CHECK(condition) check((condition), #condition, __LINE__)

static inline void check(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "line %d: not true: %s\n", line, condition);
    _exit(1);
}

static inline pid_t decoy_from(const char *argument)
{
    pid_t decoy = (pid_t)strtol(argument, NULL, 10);

    CHECK(getenv("IN_GUEST") && decoy > 1);
    return decoy;
}

static inline int enter(const char *label, const char *waiver, bool isolated)
{
    struct liveguard_scope scope = {0};

    liveguard_label(&scope, label);
    if (waiver)
        CHECK(liveguard_allow(&scope, waiver) == 0);
    if (isolated)
        liveguard_isolate(&scope);
    return liveguard_enter(&scope);
}

static inline bool refused(pid_t target)
{
    return kill(target, SIGTERM) < 0 && errno == EPERM;
}

/* Another signal than refused() sends, so that the decoy can tell them apart. */
static inline bool reaches(pid_t target)
{
    return kill(target, SIGUSR1) == 0;
}

static inline bool last_rule_is(const char *expected)
{
    char id[LIVEGUARD_RULE_ID_MAX + 1];

    return liveguard_last_rule(id, sizeof(id)) == (int)strlen(expected) &&
           strcmp(id, expected) == 0;
}

static inline int status_of(pid_t child)
{
    int status = 0;

    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static inline pid_t start_sleeper(void)
{
    pid_t child = fork();

    CHECK(child >= 0);
    if (child == 0)
        for (;;)
            pause();
    return child;
}

static inline bool stops(pid_t child)
{
    return kill(child, SIGKILL) == 0 && status_of(child) == 128 + SIGKILL;
}
