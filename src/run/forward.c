#include "run/forward.h"

#include <fcntl.h>
#include <signal.h>

#include "base/cleanup.h"

static bool is_pending(int signal)
{
    sigset_t pending;

    return sigpending(&pending) == 0 && sigismember(&pending, signal) == 1;
}

/* A stop wipes out a waiting SIGCONT and the reverse, in the witness too. */
static bool is_superseded(int signal)
{
    if (signal == SIGCONT)
        return is_pending(SIGTSTP) || is_pending(SIGTTIN) || is_pending(SIGTTOU);
    return (signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU) && is_pending(SIGCONT);
}

void forward_signal(const struct witness *witness, const struct spare *spare, pid_t command,
                    const struct signalfd_siginfo *info)
{
    int signal = (int)info->ssi_signo;
    bool was_for_group = witness_saw(witness, signal);
    pid_t group = getpgid(command);

    /* Our own write to a closed pipe is no news for the command. */
    if ((pid_t)info->ssi_pid == getpid() || is_superseded(signal))
        return;
    if (was_for_group && group == getpgrp())
        return;

    /* It made a group of its own, as timeout(1) does. Run bare, that group would be this one. */
    pid_t target = was_for_group && group == command ? -group : command;
    int r = target == command && info->ssi_code == SI_QUEUE
                ? sigqueue(command, signal, (union sigval){.sival_int = info->ssi_int})
                : kill(target, signal);

    if (r < 0 && errno == EPERM)
        spare_signal(spare, target, signal);
}

static bool in_foreground(void)
{
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    return terminal >= 0 && tcgetpgrp(terminal) == getpgrp();
}

void forward_stop(int signal)
{
    /* The kernel drops SIGTSTP where no shell could continue us; SIGSTOP it would not. */
    int own = signal == SIGSTOP ? SIGTSTP : signal;
    sigset_t only;

    /* With no shell waiting, whoever stopped the command alone will continue it alone. */
    if (is_pending(SIGCONT) || (signal == SIGSTOP && !in_foreground()))
        return;
    sigemptyset(&only);
    sigaddset(&only, own);
    raise(own);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}
