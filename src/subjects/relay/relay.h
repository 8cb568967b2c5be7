/*
 * The processes that stand between a job and the servers whose requests we must read. One stands
 * by, holds the listeners and starts a worker for each subject's part, again if it dies. The kernel
 * keeps the job from the servers themselves, so nothing passes without them.
 */
#pragma once

#include "spec/spec.h"
#include "subjects/relay/requests.h"
#include "subjects/subject.h"
#include "sys/user.h"

struct relay {
    const struct spec *spec;
    struct relay_pass pass;
    int ending; /* readable once no more clients are to be taken */
};

/* A function that returns an int gives 1 if the job needs the part, 0 if not, or a failure. */
struct relay_part {
    const char *name;    /* of its worker */
    const char *servers; /* for messages */
    /* In the caller, before and after the relay has started. */
    int (*prepare)(struct spec *spec, const struct user *user, struct error *error);
    int (*announce)(struct spec *spec, bool is_open, struct strlist *variables,
                    struct error *error);
    /* In the relay, as the job's user. The marks that `open` adds go into the guard. */
    int (*open)(struct spec *spec, const struct user *user);
    void (*serve)(const struct relay *relay);
    void (*close)(const struct spec *spec);
};

/* Blocks until one of two listeners, which may be -1, has a client. Returns it, or -1 at the end.
 */
int relay_accept(const struct relay *relay, int listener, int other);
bool relay_has_ended(const struct relay *relay);
/* For the hook that leads a Unix socket there. */
void relay_mark_name(struct spec *spec, __u32 kind, const struct sockaddr_un *address);
/* Of the process that stands by, or NULL for a guard with no relay. */
extern const struct setting relay_pid_setting;

extern const struct subject relay_subject;
