#include "run/witness.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "sys/process.h"
#include "sys/rights.h"

#define NAME "lg-witness"
#define ANSWER_MS 1000

/* So that `pkill liveguard-bpf`, which means the supervisor, does not pass for a group signal. */
static void change_name(void)
{
    AUTO_TEXT struct text arguments = {0};

    prctl(PR_SET_NAME, NAME);
    process_read(getpid(), "cmdline", &arguments);
    /* The first argument starts the area that the kernel shows as the command line. */
    if (arguments.length >= sizeof(NAME))
        strncpy(program_invocation_name, NAME, arguments.length);
}

static bool take_pending(int signal)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, signal);
    return sigtimedwait(&only, NULL, &(struct timespec){0}) == signal;
}

static _Noreturn void answer_questions(int channel, const struct user *user)
{
    int signal;

    change_name();
    if (rights_give_up(user, &(struct error){0}) < 0)
        _exit(EXIT_FAILURE);
    while (read(channel, &signal, sizeof(signal)) == sizeof(signal)) {
        signal = take_pending(signal) ? signal : 0;
        send(channel, &signal, sizeof(signal), MSG_NOSIGNAL);
    }
    _exit(EXIT_SUCCESS);
}

int witness_start(struct witness *witness, const struct user *user, struct error *error)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return error_errno(error, "cannot create a socket");

    AUTO_CLOSE int theirs = pair[1];

    *witness = (struct witness){fork(), pair[0]};
    if (witness->pid == 0)
        answer_questions(process_shed_descriptors(theirs, false), user);
    return witness->pid < 0 ? error_errno(error, "cannot fork") : 0;
}

static bool ask(const struct witness *witness, int signal)
{
    int seen = 0;

    /* An answer that came too late belongs to an earlier question. */
    while (recv(witness->channel, &seen, sizeof(seen), MSG_DONTWAIT) > 0)
        continue;
    return send(witness->channel, &signal, sizeof(signal), MSG_NOSIGNAL) > 0 &&
           poll(&(struct pollfd){witness->channel, POLLIN, 0}, 1, ANSWER_MS) > 0 &&
           read(witness->channel, &seen, sizeof(seen)) > 0 && seen == signal;
}

bool witness_saw(const struct witness *witness, int signal)
{
    bool seen = ask(witness, signal);

    /* Ordinary signals do not queue: the witness may have got as one what we get as two. */
    if (seen && signal < SIGRTMIN && take_pending(signal))
        ask(witness, signal);
    return seen;
}

void witness_stop(struct witness *witness)
{
    cleanup_close(&witness->channel);
    if (witness->pid <= 0 || waitpid(witness->pid, NULL, WNOHANG) != 0)
        return;
    kill(witness->pid, SIGKILL);
    waitpid(witness->pid, NULL, 0);
}
