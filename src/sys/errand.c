#include "sys/errand.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/file.h"
#include "sys/cgroup.h"
#include "sys/locks.h"
#include "sys/process.h"

/* The answer is the reply or the error's words, and then the result. */
static _Noreturn void do_work(const struct errand *errand, int answer, pid_t parent)
{
    struct text reply = {0};
    struct error error;
    int r = errand->user ? user_become(errand->user, &error) : 0;

    /* After the change of user, which would undo it. */
    if (!errand->outlives_us && (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    if (errand->apart) {
        setsid();
        prctl(PR_SET_NAME, "lg-errand");
        answer = process_shed_descriptors(answer, getenv("LIVEGUARD_DEBUG"));
    }
    if (r == 0)
        r = errand->work(errand->context, &reply, &error);
    if (r < 0) {
        text_free(&reply);
        text_add(&reply, error.text);
    }
    text_add_bytes(&reply, &r, sizeof(r));
    _exit(file_write_all(answer, reply.data, reply.length) < 0);
}

int errand_start(struct errand *errand, struct error *error)
{
    pid_t parent = getpid();
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(error, "cannot create a pipe");

    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];

    errand->child = fork();
    if (errand->child == 0)
        do_work(errand, theirs, parent);
    if (errand->child < 0)
        return error_errno(error, "cannot fork");
    errand->answer = take_fd(&ours);
    return 0;
}

static bool await_answer(const struct errand *errand)
{
    struct lock_watch watch = {.waiter = errand->child};
    struct pollfd answer = {errand->answer, POLLIN, 0};

    if (errand->patience_ms)
        return TEMP_FAILURE_RETRY(poll(&answer, 1, errand->patience_ms)) != 0;
    lock_watch_poll(&watch, &answer, 1);
    return true;
}

int errand_finish(struct errand *errand, struct text *reply, struct error *error)
{
    AUTO_TEXT struct text answer = {0};
    int status = 0, r;

    if (!await_answer(errand))
        return error_set(error, ETIMEDOUT, "no answer in %d ms", errand->patience_ms);
    r = file_read_fd(errand->answer, SIZE_MAX, &answer);
    cleanup_close(&errand->answer);
    TEMP_FAILURE_RETRY(waitpid(errand->child, &status, 0));
    errand->child = 0;
    if (r < 0 || status != 0 || answer.length < sizeof(r)) {
        error_set(error, EPIPE, "a process of ours was killed before it had done its work.");
        return cgroup_blame_memory(error, -EPIPE);
    }
    answer.length -= sizeof(r);
    memcpy(&r, answer.data + answer.length, sizeof(r));
    answer.data[answer.length] = '\0';
    if (r < 0)
        return error_set(error, r, "%s", answer.data);
    if (reply)
        text_add_bytes(reply, answer.data, answer.length);
    return r;
}

/* It does not wait: a child that is stuck in a file system may not die. */
void errand_stop(struct errand *errand)
{
    if (errand->child <= 0)
        return;
    kill(errand->child, SIGKILL);
    close(errand->answer);
}

int errand_run(struct errand errand, struct text *reply, struct error *error)
{
    AUTO_ERRAND struct errand running = errand;
    int r = errand_start(&running, error);

    return r < 0 ? r : errand_finish(&running, reply, error);
}

int errand_fetch(struct errand errand, void *result, size_t size, struct error *error)
{
    AUTO_TEXT struct text reply = {0};

    errand.apart = true;

    int r = errand_run(errand, &reply, error);

    if (r >= 0 && reply.length != size)
        return error_set(error, EPROTO, "a process of ours gave a broken answer");
    if (r >= 0)
        memcpy(result, text_string(&reply), size);
    return r;
}
