/*
 * The processes that stand between a job and the servers whose requests we must read. One stands
 * by, holds the listeners and starts a worker for each subject's part, again if it dies. The kernel
 * keeps the job from the servers themselves, so nothing passes without them.
 */
#pragma once

#include <pthread.h>

#include "subjects/relay/part.h"
#include "subjects/subject.h"

/* Blocks until one of two listeners, which may be -1, has a client. Returns it, or -1 at the end.
 */
int relay_accept(struct relay *relay, int listener, int other);
bool relay_has_ended(const struct relay *relay);
/* With a small stack, since there may be thousands. */
bool relay_start_thread(pthread_t *thread, void *(*main)(void *), void *context);
/* For the hook that leads a Unix socket there. */
void relay_mark_name(struct spec *spec, __u32 kind, const struct sockaddr_un *address);
/* Of the process that stands by, or NULL for a guard with no relay. */
extern const struct setting relay_pid_setting;

extern const struct subject relay_subject;
