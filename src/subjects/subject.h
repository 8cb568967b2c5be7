/*
 * All that the core knows of a subject: a table of functions, each of which may be NULL. They stand
 * in the order of a guard's life. An int is 0, or a negative errno that `error` words.
 */
#pragma once

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

struct denial;
struct enforcer;
struct error;
struct event_kind;
struct guard;
struct json_object;
struct leftover_count;
struct lessons;
struct marks;
struct place_kind;
struct policy;
struct relay_part;
struct setting;
struct spec;
struct strlist;
struct text;
struct user;
struct visit;

struct subject {
    /* Each list ends with NULL. */
    const struct setting *const *settings;
    const struct place_kind *const *places;
    const struct event_kind *const *kinds;
    const struct relay_part *relay;

    /* The policy, once its last layer is in. */
    void (*finish_policy)(struct policy *policy);
    void (*announce_policy)(const struct policy *policy);
    /* Whether a rule that is on has been given nothing to do. */
    bool (*is_idle)(const struct policy *policy, size_t rule);
    /* Refuses here what no guard could hold, so that `check` and `run` agree. */
    int (*check_policy)(const struct policy *policy, struct error *error);
    /* For a rule that was switched on alone: takes from `strict` what is no list. */
    void (*borrow)(struct policy *policy, struct policy *strict);
    void (*free_policy)(struct policy *policy);

    /* With the caller's rights: adds to the spec what the guard must know of the machine. */
    int (*survey)(struct spec *spec, const struct policy *policy, struct error *error);
    /* Queues the paths that become anchors, at the start and after each amendment. */
    void (*queue_places)(struct spec *spec);
    /*
     * Starts a process that serves the job from outside. `gate` stays -1 for none, or else is sent
     * the guard's id once that stands. `variables` lead the job to it.
     */
    int (*start_companion)(struct spec *spec, const struct user *user, int *gate,
                           struct strlist *variables, struct error *error);

    /* In the service, which believes nothing in a spec that would reach beyond its job. */
    int (*vet)(struct spec *spec, const struct user *member, struct error *error);

    /* As root, under the lock. */
    void (*add_vocabulary)(struct marks *marks); /* that all guards share */
    int (*validate)(const struct spec *spec, struct error *error);
    int (*install)(struct guard guard, const struct spec *spec, struct error *error);
    /* After that, and for each amendment and its undoing. */
    int (*update)(struct guard guard, const struct spec *spec, struct error *error);
    /* With each drain of the ring. */
    int (*tidy)(const struct enforcer *enforcer, struct error *error);

    /* As root, after the lock. */
    void (*started)(const struct spec *spec);
    /* In the caller's process, once the guard stands and before the job may start. */
    int (*begin)(const struct spec *spec, struct error *error);
    /* The same after an amendment. */
    int (*amended)(const struct spec *spec, struct error *error);
    /* Tells the caller of `run` or `attach` what they would not expect. */
    void (*warn)(const struct spec *spec);
    /* As the job's user, in the process that is about to become the command. */
    int (*launch)(const struct spec *spec, struct error *error);

    /* In the relay. Returns false to leave a connection to the next subject. */
    bool (*serve_visit)(struct visit *visit);

    /* Does for a new event what the hook could not. It needs a process that drains the ring. */
    void (*react)(const struct denial *denial);
    /* Adds what only this subject can say to a new event: its advice, and what would allow it. */
    void (*advise)(const struct denial *denial);
    /* Puts the target of a logged event into words, and returns true, if it is this subject's. */
    bool (*describe)(struct text *text, struct json_object *event);
    /* Returns true if it has drawn the refusal's lesson itself, or if there is none to draw. */
    bool (*learn)(struct lessons *lessons, struct json_object *event, const char *who);
    void (*finish_lessons)(struct lessons *lessons);

    /* Whether a process that the job has left behind is not to be ended. */
    bool (*spares)(const struct spec *spec, int pid);
    /* Logs and removes what else the job has left. It takes the lock itself. */
    int (*settle)(const struct spec *spec, struct leftover_count *count, struct error *error);
    /* Under the lock, for a `run` that has lost its helper. 1 if the guard must wait for it. */
    int (*settle_later)(struct enforcer *enforcer, struct guard guard, struct error *error);
    /*
     * Adds to the `changes` of a summary. A failure means that the job was not guarded throughout.
     * A companion that is asked after the guard's end then ends too.
     */
    int (*sum_up)(const struct spec *spec, struct json_object *changes, struct error *error);
};

#define SUBJECTS_MAX 16

/* It ends with NULL. */
extern const struct subject *const subjects[];

#define for_each_subject(name)                                                                     \
    for (const struct subject *const *name##_at = subjects, *name; ((name) = *name##_at);          \
         name##_at++)

/* Calls each subject that has the function. */
#define SUBJECTS_TELL(function, ...)                                                               \
    for_each_subject(each_) if (each_->function) each_->function(__VA_ARGS__)

/* The same until one gives a result other than 0, which it yields. */
#define SUBJECTS_ASK(function, ...)                                                                \
    ({                                                                                             \
        int result_ = 0;                                                                           \
        for_each_subject(each_) if (result_ == 0 && each_->function) result_ =                     \
            each_->function(__VA_ARGS__);                                                          \
        result_;                                                                                   \
    })

#define LIST_OF(type, ...)                                                                         \
    (const struct type *const[])                                                                   \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }
