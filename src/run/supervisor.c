#include "run/supervisor.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "events/fold.h"
#include "guard/companions.h"
#include "run/channel.h"
#include "run/child.h"
#include "run/forward.h"
#include "run/helper.h"
#include "run/launcher.h"
#include "spec/anchors.h"
#include "spec/codec.h"
#include "sys/cgroup.h"
#include "sys/command.h"
#include "sys/locks.h"
#include "sys/rights.h"
#include "sys/temp.h"

#define HELPER_RESTARTS_MAX 5
#define SIGNALS_AT_ONCE 16
#define READ_ONLY_SHOWN 5

struct supervisor {
    const struct job *job;
    struct job_outcome *outcome;
    struct child child;
    struct witness witness;
    struct spare spare;
    int signals;
    int channel;
    bool by_service;
    struct companions companions;
    int restarts;
    bool job_ended;
    bool helper_done;
    int64_t relayed;
    pid_t helper;
    struct spec guard; /* as the helper has pinned it */
    struct fold fold;
    json_object *read_only; /* events that matter only if the command fails */
};

static void supervisor_free(struct supervisor *supervisor)
{
    child_abandon(&supervisor->child);
    witness_stop(&supervisor->witness);
    spare_stop(&supervisor->spare);
    cleanup_close(&supervisor->signals);
    cleanup_close(&supervisor->channel);
    companions_free(&supervisor->companions);
    spec_free(&supervisor->guard);
    fold_free(&supervisor->fold);
    json_cleanup(&supervisor->read_only);
}

static void reap(struct supervisor *supervisor)
{
    int status;

    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        if (pid != supervisor->child.pid || supervisor->job_ended)
            continue;
        if (!WIFSTOPPED(status)) {
            supervisor->job_ended = true;
            supervisor->outcome->signal = WIFEXITED(status) ? 0 : WTERMSIG(status);
            supervisor->outcome->status = command_status(status);
        } else {
            forward_stop(WSTOPSIG(status));
        }
    }
}

/* Reaping comes last: it may stop us, and the signals would be stale by the time that we go on. */
static void take_signals(struct supervisor *supervisor)
{
    struct signalfd_siginfo infos[SIGNALS_AT_ONCE];
    ssize_t size = read(supervisor->signals, infos, sizeof(infos));

    for (ssize_t i = 0; i < size / (ssize_t)sizeof(*infos); i++)
        if (infos[i].ssi_signo != SIGCHLD && !supervisor->job_ended)
            forward_signal(&supervisor->witness, &supervisor->spare, supervisor->child.pid,
                           &infos[i]);
    reap(supervisor);
}

static void take_event(struct supervisor *supervisor, const char *line)
{
    AUTO_JSON json_object *event = json_tokener_parse(line);

    supervisor->relayed++;
    if (!event)
        return;
    if (same_string(json_get_text(event, "action"), "read-only")) {
        if (json_count(supervisor->read_only) < READ_ONLY_SHOWN)
            json_push(supervisor->read_only, TAKE(event));
        return;
    }
    if (!word_in(json_get_text(event, "action"), "waived noted") || json_get_bool(event, "at_once"))
        fold_print(&supervisor->fold, "liveguard: ", event);
    summary_add_event(&supervisor->outcome->summary, event);
    report_add(supervisor->job->report, event);
}

static void take_result(struct supervisor *supervisor, const struct helper_result *result)
{
    struct summary *summary = &supervisor->outcome->summary;

    supervisor->helper_done = true;
    supervisor->outcome->unguarded |= !result->has_counters;
    if (result->has_counters)
        summary->counts = result->counters;
    if (result->orphans > summary->orphans)
        summary->orphans = result->orphans;
    summary->memory_max = result->oom_kills ? supervisor->guard.memory_max : 0;
    summary->oom_kills = result->oom_kills;
    summary->temp_bytes = (int64_t)result->temp_bytes;
    if (result->guard_stays)
        notice("guard %s stays until the processes that are left have ended", summary->guard);
    /* Leave no zombie to a PID 1 that may never reap it. */
    waitpid(supervisor->helper, NULL, 0);
}

static int ask_helper(struct supervisor *supervisor, enum message request, const struct spec *spec,
                      struct error *error)
{
    AUTO_TEXT struct text body = {0};

    spec_encode(spec, request == MESSAGE_ATTACH ? SPEC_WHOLE : SPEC_PINNED, &body);
    channel_send(supervisor->channel, request, body.data, body.length);

    int type = channel_receive(supervisor->channel, &body);

    if (type == MESSAGE_HELLO && body.length == sizeof(pid_t)) {
        memcpy(&supervisor->helper, body.data, body.length);
        lock_watch_poll(&(struct lock_watch){.waiter = supervisor->helper},
                        &(struct pollfd){supervisor->channel, POLLIN, 0}, 1);
        type = channel_receive(supervisor->channel, &body);
    }
    if (type == MESSAGE_FAILED)
        return error_set(error, EIO, "%s", body.data);
    if (type == MESSAGE_READY)
        return spec_decode(&body, SPEC_PINNED, &supervisor->guard, error);
    return cgroup_blame_memory(
        error, error_set(error, EPIPE, "the helper ended before the guard was ready"));
}

/* The guard holds without a helper, but only a helper can tell us what it refused. */
static void replace_helper(struct supervisor *supervisor)
{
    struct error error = {"it keeps ending"};

    if (supervisor->job_ended)
        supervisor->guard.job = 0;
    while (supervisor->restarts++ < HELPER_RESTARTS_MAX) {
        cleanup_close(&supervisor->channel);
        supervisor->channel = supervisor->spare.pid
                                  ? spare_start_helper(&supervisor->spare, &error)
                                  : launcher_restart(supervisor->by_service, &error);
        if (supervisor->channel < 0)
            break;
        channel_send(supervisor->channel, MESSAGE_RELAYED, &supervisor->relayed,
                     sizeof(supervisor->relayed));
        if (ask_helper(supervisor, MESSAGE_RESUME, &supervisor->guard, &error) == 0)
            return;
    }
    supervisor->helper_done = supervisor->outcome->unguarded = true;
    notice("the helper was killed and cannot be replaced: %s\n  The guard does not need it, but "
           "`run` can no longer tell if the job goes unguarded. `sudo "
           "liveguard-bpf tail %s` shows its events.",
           error.text, supervisor->outcome->summary.guard);
}

static void take_message(struct supervisor *supervisor)
{
    AUTO_TEXT struct text body = {0};
    int type = channel_receive(supervisor->channel, &body);

    supervisor->outcome->unguarded |= type == MESSAGE_LOST;
    if (type == MESSAGE_EVENT)
        take_event(supervisor, body.data);
    else if (type == MESSAGE_NOTICE || type == MESSAGE_LOST)
        notice("%s", body.data);
    else if (type == MESSAGE_DONE && body.length == sizeof(struct helper_result))
        take_result(supervisor, (const void *)body.data);
    else
        replace_helper(supervisor);
}

static void supervise(struct supervisor *supervisor)
{
    struct lock_watch watch = {0};

    while (!supervisor->job_ended || !supervisor->helper_done) {
        struct pollfd fds[] = {
            {supervisor->signals, POLLIN, 0},
            {supervisor->helper_done ? -1 : supervisor->channel, POLLIN, 0},
        };

        watch.waiter = supervisor->job_ended ? supervisor->helper : 0;
        lock_watch_poll(&watch, fds, ARRAY_SIZE(fds));
        if (fds[0].revents)
            take_signals(supervisor);
        if (fds[1].revents)
            take_message(supervisor);
    }
    json_for_each(event, supervisor->outcome->status ? supervisor->read_only : NULL)
        fold_print(&supervisor->fold, "liveguard: ", event);
    fold_flush(&supervisor->fold);
    reap(supervisor);
}

static int finish_setup(const struct supervisor *supervisor, struct error *error)
{
    const struct job *job = supervisor->job;
    /* Only now, when the guard's record stands for it, so that no crash can leave it behind. */
    int r = job->spec->temp ? temp_create(job->spec->temp, job->user, error) : 0;

    if (r == 0)
        r = SUBJECTS_ASK(begin, &supervisor->guard, error);

    /* Without a spare we are not root, and need sudo, a setuid program, for the next helper. */
    return r < 0 || !supervisor->spare.pid ? r : rights_give_up(job->user, error);
}

static int request_guard(struct supervisor *supervisor, struct error *error)
{
    struct spec *spec = supervisor->job->spec;
    AUTO_TEXT struct text rest = {0};

    spec->cgroup = cgroup_of(getpid());
    if (!spec->cgroup)
        spec->cgroup = xstrdup("/");
    spec->job = supervisor->child.pid;
    spec->supervisor = getpid();
    spec->uid = supervisor->job->user->uid;
    spec->gid = supervisor->job->user->gid;
    spec_protect_pid(spec, getpid());
    spec_protect_pid(spec, supervisor->witness.pid);
    if (supervisor->spare.pid)
        spec_protect_pid(spec, supervisor->spare.pid);
    strlist_free(&spec->variables);

    int r = supervisor->by_service ? anchors_resolve_rest(spec, error) : 0;

    if (r == 0)
        r = ask_helper(supervisor, MESSAGE_ATTACH, spec, error);
    if (r == 0 && finish_setup(supervisor, error) < 0) {
        child_abandon(&supervisor->child);
        while (channel_receive(supervisor->channel, &rest) >= 0)
            continue;
        return -EIO;
    }
    return r;
}

static int start(struct supervisor *supervisor, struct error *error)
{
    struct inherited inherited = {.child_handler = signal(SIGCHLD, SIG_DFL)};
    sigset_t all;
    int r;

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* First, so that Ctrl-C at sudo's prompt simply ends us. */
    supervisor->channel = launcher_start(&supervisor->by_service, error);
    if (supervisor->channel < 0)
        return supervisor->channel;
    r = companions_start(&supervisor->companions, supervisor->job->spec, supervisor->job->user,
                         &supervisor->job->spec->variables, error);
    if (r < 0)
        return r;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inherited.mask);
    supervisor->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    if (supervisor->signals < 0)
        return error_errno(error, "cannot watch for signals");
    /* In this order, whatever the witness sees has reached the child. */
    r = child_start(&supervisor->child, supervisor->job, &inherited, error);
    if (r == 0)
        r = witness_start(&supervisor->witness, supervisor->job->user, error);
    if (r == 0 && geteuid() == 0)
        r = spare_start(&supervisor->spare, supervisor->child.pid, error);
    return r < 0 ? r : request_guard(supervisor, error);
}

int supervisor_run(const struct job *job, struct job_outcome *outcome, struct error *error)
{
    CLEANUP(supervisor_free)
    struct supervisor supervisor = {
        .job = job,
        .outcome = outcome,
        .child.gate = -1,
        .witness.channel = -1,
        .spare.channel = -1,
        .signals = -1,
        .channel = -1,
        .fold.out = stderr,
        .read_only = json_object_new_array(),
    };
    int r = start(&supervisor, error);

    if (r < 0)
        return r;
    outcome->summary.guard = xstrdup(supervisor.guard.name);
    companions_release(&supervisor.companions, supervisor.guard.id);
    report_start(job->report);
    /* A job that was cancelled while the guard loaded ends before its command starts. */
    take_signals(&supervisor);
    child_release(&supervisor.child);
    supervise(&supervisor);
    outcome->summary.changes = json_object_new_array();
    if (SUBJECTS_ASK(sum_up, &supervisor.guard, outcome->summary.changes, error) < 0) {
        notice("%s", error->text);
        outcome->unguarded = true;
    }
    outcome->summary.is_partial |= outcome->unguarded;
    return 0;
}
