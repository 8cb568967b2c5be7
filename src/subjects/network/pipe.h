/* Carries a server's answers to its client unread, on a thread of its own. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct answers {
    int server;
    int client;
    bool are_flowing;
    pthread_t thread;
};

/* Moves bytes within the kernel, until either socket ends, and passes that end on. */
void pipe_stream(int from, int to);

bool answers_start(struct answers *answers);
/* Waits for the last of them. */
void answers_finish(struct answers *answers);
