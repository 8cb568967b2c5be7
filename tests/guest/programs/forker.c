/* forker HOW COUNT: starts up to COUNT tasks, and prints how many it got. */
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ORPHANS_AT_ONCE = 100,
    RUNAWAY_CEILING = 200,
};

static bool start_process(void)
{
    pid_t parent = getpid(), child = fork();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(getppid() == parent ? pause() : 0);
    }
    return child > 0;
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static bool start_thread(void)
{
    pthread_t thread;

    return pthread_create(&thread, NULL, idle, NULL) == 0;
}

static bool start_zombie(void)
{
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): fork is slow under emulation */
    pid_t child = vfork();

    if (child == 0)
        _exit(0);
    return child > 0;
}

static bool start_and_reap(void)
{
    return start_zombie() && wait(NULL) > 0;
}

static bool start_hundred_orphans(void)
{
    pid_t parent = fork();
    int status = 1;

    if (parent == 0) {
        for (int i = 0; i < ORPHANS_AT_ONCE; i++)
            if (!start_zombie())
                _exit(EXIT_FAILURE);
        _exit(0);
    }
    return parent > 0 && wait(&status) == parent && status == 0;
}

/* Processes that ignore TERM and take every free place. The ceiling binds any user but root. */
static bool start_runaway(void)
{
    if (getuid() == 0 ||
        setrlimit(RLIMIT_NPROC, &(struct rlimit){RUNAWAY_CEILING, RUNAWAY_CEILING}) < 0)
        return false;
    signal(SIGTERM, SIG_IGN);
    signal(SIGCHLD, SIG_IGN);

    pid_t child = fork();

    if (child != 0)
        return child > 0;
    for (;;)
        if (fork() < 0)
            usleep(50000);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*start)(void);
    } ways[] = {
        {"processes", start_process},
        {"threads", start_thread},
        {"zombies", start_zombie},
        {"in-turn", start_and_reap},
        {"hundred-orphans", start_hundred_orphans},
        {"runaway", start_runaway},
    };
    long started = 0;

    for (size_t i = 0; argc == 3 && i < sizeof(ways) / sizeof(*ways); i++)
        while (strcmp(argv[1], ways[i].name) == 0 && started < strtol(argv[2], NULL, 10) &&
               ways[i].start())
            started++;
    printf("%ld\n", started);
    return 0;
}
