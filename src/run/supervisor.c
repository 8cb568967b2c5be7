#include "run/supervisor.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "events/describe.h"
#include "run/channel.h"
#include "run/child.h"
#include "run/forward.h"
#include "run/launcher.h"
#include "sys/cgroup.h"

#define HELPER_RESTARTS_MAX 5
#define SIGNALS_AT_ONCE 16

struct supervisor {
    const struct job *job;
    struct job_outcome *outcome;
    struct child child;
    struct witness witness;
    int signals;
    int channel;
    int restarts;
    bool job_ended;
    bool helper_done;
    int64_t relayed;
    json_object *helper_state;
};

static void supervisor_free(struct supervisor *supervisor)
{
    child_abandon(&supervisor->child);
    witness_stop(&supervisor->witness);
    cleanup_close(&supervisor->signals);
    cleanup_close(&supervisor->channel);
    json_cleanup(&supervisor->helper_state);
}

static void reap(struct supervisor *supervisor)
{
    int status;

    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        if (pid != supervisor->child.pid || supervisor->job_ended)
            continue;
        if (!WIFSTOPPED(status)) {
            supervisor->job_ended = true;
            supervisor->outcome->status =
                WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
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
            forward_signal(&supervisor->witness, supervisor->child.pid, &infos[i]);
    reap(supervisor);
}

static void take_event(struct supervisor *supervisor, const char *line)
{
    AUTO_JSON json_object *event = json_tokener_parse(line);

    supervisor->relayed++;
    if (!event)
        return;
    if (!same_string(json_get_text(event, "action"), "waived"))
        describe_print(stderr, "liveguard: ", event);
    summary_add_event(&supervisor->outcome->summary, event);
    report_add(supervisor->job->report, event);
}

static void take_counters(struct supervisor *supervisor, const char *line)
{
    AUTO_JSON json_object *counters = json_tokener_parse(line);
    struct summary *summary = &supervisor->outcome->summary;

    supervisor->helper_done = supervisor->outcome->counters_known = true;
    summary_set_counters(summary, counters);
    if (json_get_number(counters, "orphans") > summary->orphans)
        summary->orphans = json_get_number(counters, "orphans");
    if (json_get_bool(counters, "stays"))
        notice("guard %s stays until the processes that are left have ended", summary->guard);
}

static int await_ready(struct supervisor *supervisor, struct error *error)
{
    AUTO_TEXT struct text body = {0};
    int type = channel_receive(supervisor->channel, &body);

    if (type == MESSAGE_FAILED)
        return error_set(error, EIO, "%s", body.data);
    if (type != MESSAGE_READY)
        return error_set(error, EPIPE, "the helper ended before the guard was ready");
    json_cleanup(&supervisor->helper_state);
    supervisor->helper_state = json_tokener_parse(body.data);
    return 0;
}

/* The guard holds without a helper, but only a helper can tell us what it refused. */
static void replace_helper(struct supervisor *supervisor)
{
    struct error error = {"it keeps ending"};

    cleanup_close(&supervisor->channel);
    if (supervisor->restarts++ < HELPER_RESTARTS_MAX)
        supervisor->channel = launcher_start(false, &error);
    if (supervisor->channel >= 0) {
        json_set_number(supervisor->helper_state, "relayed", supervisor->relayed);
        if (supervisor->job_ended)
            json_set_number(supervisor->helper_state, "job", 0);
        channel_send_text(supervisor->channel, MESSAGE_RESUME, json_line(supervisor->helper_state));
        await_ready(supervisor, &error);
        return;
    }
    supervisor->helper_done = true;
    notice("the helper was killed and cannot be replaced: %s\n  The job is still guarded. `sudo "
           "liveguard-bpf tail %s` shows its events.",
           error.text, supervisor->outcome->summary.guard);
}

static void take_message(struct supervisor *supervisor)
{
    AUTO_TEXT struct text body = {0};
    int type = channel_receive(supervisor->channel, &body);

    if (type == MESSAGE_EVENT)
        take_event(supervisor, body.data);
    else if (type == MESSAGE_NOTICE)
        notice("%s", body.data);
    else if (type == MESSAGE_DONE)
        take_counters(supervisor, body.data);
    else
        replace_helper(supervisor);
}

static void supervise(struct supervisor *supervisor)
{
    while (!supervisor->job_ended || !supervisor->helper_done) {
        struct pollfd fds[] = {
            {supervisor->signals, POLLIN, 0},
            {supervisor->helper_done ? -1 : supervisor->channel, POLLIN, 0},
        };

        poll(fds, ARRAY_SIZE(fds), -1);
        if (fds[0].revents)
            take_signals(supervisor);
        if (fds[1].revents)
            take_message(supervisor);
    }
    /* Leave no zombie to a PID 1 that may never reap it. */
    if (supervisor->outcome->counters_known)
        waitpid((pid_t)json_get_number(supervisor->helper_state, "helper"), NULL, 0);
    reap(supervisor);
}

static int request_guard(struct supervisor *supervisor, struct error *error)
{
    const struct spec *spec = supervisor->job->spec;
    const struct policy_table *commands = &spec->tables.commands, *env = &spec->tables.env;
    AUTO_FREE char *cgroup = cgroup_of(getpid());

    json_set(spec->record, "cgroup", json_object_new_string(cgroup ? cgroup : "/"));
    json_set_number(spec->record, "job", supervisor->child.pid);
    json_set_number(spec->record, "supervisor", getpid());
    json_set_number(spec->record, "uid", supervisor->job->user->uid);
    json_set_number(spec->record, "gid", supervisor->job->user->gid);
    spec_protect_pid(spec, getpid());
    spec_protect_pid(spec, supervisor->witness.pid);
    channel_send(supervisor->channel, MESSAGE_COMMAND_TABLE, commands->words,
                 commands->count * sizeof(*commands->words));
    channel_send(supervisor->channel, MESSAGE_ENV_TABLE, env->words,
                 env->count * sizeof(*env->words));
    channel_send_text(supervisor->channel, MESSAGE_ATTACH, json_line(spec->record));
    return await_ready(supervisor, error);
}

static int start(struct supervisor *supervisor, struct error *error)
{
    struct inherited inherited = {.child_handler = signal(SIGCHLD, SIG_DFL)};
    sigset_t all;
    int r;

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* First, so that Ctrl-C at sudo's prompt simply ends us. */
    supervisor->channel = launcher_start(true, error);
    if (supervisor->channel < 0)
        return supervisor->channel;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inherited.mask);
    supervisor->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    if (supervisor->signals < 0)
        return error_errno(error, "cannot watch for signals");
    /* In this order, whatever the witness sees has reached the child. */
    r = child_start(&supervisor->child, supervisor->job, &inherited, error);
    if (r == 0)
        r = witness_start(&supervisor->witness, error);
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
        .signals = -1,
        .channel = -1,
    };
    int r = start(&supervisor, error);

    if (r < 0)
        return r;
    outcome->summary.guard = xstrdup(json_get_text(supervisor.helper_state, "name"));
    report_start(job->report);
    /* A job that was cancelled while the guard loaded ends before its command starts. */
    take_signals(&supervisor);
    child_release(&supervisor.child);
    supervise(&supervisor);
    return 0;
}
