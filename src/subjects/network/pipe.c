#include "subjects/network/pipe.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <sys/socket.h>

#include "base/cleanup.h"
#include "subjects/relay/relay.h"

#define BULK_BYTES (1 << 20)

/* Fewer and larger turns. Either may fail, which only costs time. */
static void expect_bulk(int pipe)
{
    fcntl(pipe, F_SETPIPE_SZ, BULK_BYTES);
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

void pipe_stream(int from, int to)
{
    int ends[2] = {-1, -1};
    ssize_t count = pipe2(ends, O_CLOEXEC);
    AUTO_CLOSE int out = ends[0];
    AUTO_CLOSE int in = ends[1];

    for (size_t total = 0; count >= 0 && (count = splice(from, NULL, in, NULL, INT_MAX, 0)) > 0;) {
        if (total < BULK_BYTES && (total += count) >= BULK_BYTES)
            expect_bulk(in);
        for (ssize_t sent; count > 0; count = sent > 0 ? count - sent : -1)
            sent = splice(out, NULL, to, NULL, count, 0);
    }
    shutdown(to, count < 0 ? SHUT_RDWR : SHUT_WR);
    if (count < 0)
        shutdown(from, SHUT_RDWR);
}

static void *flow(void *context)
{
    const struct answers *answers = context;

    pipe_stream(answers->server, answers->client);
    return NULL;
}

bool answers_start(struct answers *answers)
{
    return answers->are_flowing = relay_start_thread(&answers->thread, flow, answers);
}

void answers_finish(struct answers *answers)
{
    if (answers->are_flowing)
        pthread_join(answers->thread, NULL);
    answers->are_flowing = false;
}
