#include "run/spare.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "run/channel.h"
#include "run/helper.h"
#include "sys/process.h"

#define NAME "lg-spare"
#define ANSWER_MS 10000

struct request {
    pid_t target;
    int signal;
    char listener[16]; /* if it is named, a helper is wanted instead */
};

/* Through a child that ends at once, so that the supervisor adopts it, and reaps it. */
static void start_helper(const char *listener)
{
    AUTO_CLOSE int channel = channel_connect(listener);
    pid_t child = channel >= 0 && channel_peer(channel).pid == getppid() ? fork() : -1;

    if (child == 0 && fork() == 0)
        helper_main(channel, NULL);
    if (child == 0)
        _exit(EXIT_SUCCESS);
    if (child > 0)
        waitpid(child, NULL, 0);
}

static _Noreturn void serve(int channel, pid_t command)
{
    struct request request;

    setsid();
    prctl(PR_SET_NAME, NAME);
    if (helper_keep_upkeep_rights(&(struct error){0}) < 0)
        _exit(EXIT_FAILURE);
    while (send(channel, "", 1, MSG_NOSIGNAL) > 0 &&
           read(channel, &request, sizeof(request)) == sizeof(request)) {
        request.listener[sizeof(request.listener) - 1] = '\0';
        if (*request.listener)
            start_helper(request.listener);
        else if (request.target == command || request.target == -command)
            kill(request.target, request.signal);
    }
    _exit(EXIT_SUCCESS);
}

/* 1 for an answer, 0 for its end, -1 for neither. */
static ssize_t await_answer(const struct spare *spare)
{
    char answer;

    if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){spare->channel, POLLIN, 0}, 1, ANSWER_MS)) <= 0)
        return -1;
    return read(spare->channel, &answer, 1);
}

static bool ask(const struct spare *spare, const struct request *request)
{
    return send(spare->channel, request, sizeof(*request), MSG_NOSIGNAL) > 0 &&
           await_answer(spare) > 0;
}

int spare_start(struct spare *spare, pid_t command, struct error *error)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return error_errno(error, "cannot create a socket");

    int theirs = pair[1];

    *spare = (struct spare){fork(), pair[0]};
    if (spare->pid == 0)
        serve(process_shed_descriptors(theirs, false), command);
    cleanup_close(&theirs);
    if (spare->pid < 0)
        return error_errno(error, "cannot fork");
    return await_answer(spare) > 0 ? 0 : error_set(error, EPIPE, NAME " did not start");
}

int spare_start_helper(const struct spare *spare, struct error *error)
{
    AUTO_FREE char *name = NULL;
    AUTO_CLOSE int listener = channel_listen(&name);
    struct request request = {0};

    if (listener < 0)
        return error_errno(error, "cannot prepare for the helper");
    snprintf(request.listener, sizeof(request.listener), "%s", name);

    int channel = ask(spare, &request) ? channel_accept_root(listener) : -EPIPE;

    return channel < 0 ? error_set(error, channel, NAME " is gone as well") : channel;
}

void spare_signal(const struct spare *spare, pid_t target, int signal)
{
    if (spare->pid > 0)
        ask(spare, &(struct request){target, signal, ""});
}

/* We may not kill it. Inside another job it would be an orphan, unless we wait. */
void spare_stop(struct spare *spare)
{
    if (spare->pid > 0 && shutdown(spare->channel, SHUT_WR) == 0 && await_answer(spare) == 0)
        waitpid(spare->pid, NULL, 0);
    cleanup_close(&spare->channel);
}
