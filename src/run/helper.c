#include "run/helper.h"

#include <signal.h>
#include <sys/file.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "events/reader.h"
#include "events/waiter.h"
#include "guard/create.h"
#include "guard/guard.h"
#include "guard/protect.h"
#include "kernel/census.h"
#include "kernel/record.h"
#include "run/channel.h"
#include "run/orphans.h"
#include "sys/cgroup.h"
#include "sys/process.h"

#define EMPTY_PATIENCE_MS 1000

struct helper {
    int channel;
    int cgroup;
    int job; /* pidfds */
    int supervisor;
    json_object *state; /* what a successor needs to take over */
    struct log_reader log;
    int64_t already_relayed;
    bool guard_gone;
};

static const char *name_of(const struct helper *helper)
{
    return json_get_text(helper->state, "name");
}

static struct lg_guard *own_guard(const struct helper *helper, const struct engine *engine)
{
    struct lg_guard *guard = guard_find(engine, name_of(helper));

    return guard && guard->id == json_get_number(helper->state, "id") &&
                   guard->cgroup == (uint64_t)json_get_number(helper->state, "cgroup_id")
               ? guard
               : NULL;
}

static void keep_state(struct helper *helper, json_object *record)
{
    static const char *const keys[] = {"name",       "id",           "cgroup",   "job",
                                       "supervisor", "keep_orphans", "log_file", "log_offset"};

    helper->state = json_object_new_object();
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
        json_set(helper->state, keys[i], json_object_get(json_get(record, keys[i])));
}

/* The job has not started. Its cgroup, if it got that far, can go only after it. */
static void abandon(struct helper *helper)
{
    pidfd_send_signal(helper->job, SIGKILL, NULL, 0);
    poll(&(struct pollfd){helper->job, POLLIN, 0}, 1, EMPTY_PATIENCE_MS);
}

static int attach(struct helper *helper, struct spec *spec, struct error *error)
{
    AUTO_ENGINE(engine);
    struct new_guard created;

    spec_protect_pid(spec, getpid());

    int r = guard_create(&engine, spec, &created, error);

    helper->cgroup = created.cgroup;
    if (r < 0 && created.cgroup >= 0) {
        abandon(helper);
        cgroup_remove(json_get_text(spec->record, "cgroup"));
    }
    if (r < 0)
        return r;
    keep_state(helper, spec->record);
    json_set_number(helper->state, "cgroup_id", (int64_t)created.guard->cgroup);
    return 0;
}

static void protect_successor(const struct helper *helper)
{
    AUTO_ENGINE(engine);
    AUTO_CENSUS struct census census = {0};
    struct error ignored;

    engine_open(&engine, false, &ignored);

    struct lg_guard *guard = own_guard(helper, &engine);

    if (guard && census_take(&census, &ignored) == 0)
        protect_pid(&engine, guard, &census, getpid(), &ignored);
}

static void resume(struct helper *helper, json_object *state)
{
    helper->state = json_object_get(state);
    helper->already_relayed = json_get_number(state, "relayed");
    helper->cgroup = cgroup_open_id(json_get_number(state, "cgroup_id"));
    if (helper->cgroup >= 0)
        flock(helper->cgroup, LOCK_EX | LOCK_NB);
    protect_successor(helper);
}

static struct policy_table take_table(struct text *body)
{
    size_t count = body->length / sizeof(uint32_t);

    return (struct policy_table){(uint32_t *)(void *)text_take(body), count};
}

static int take_request(struct helper *helper, struct error *error)
{
    AUTO_SPEC struct spec spec = {0};
    AUTO_TEXT struct text body = {0};
    int type = channel_receive(helper->channel, &body);

    if (type == MESSAGE_COMMAND_TABLE) {
        spec.tables.commands = take_table(&body);
        channel_receive(helper->channel, &body);
        spec.tables.env = take_table(&body);
        type = channel_receive(helper->channel, &body);
    }
    spec.record = json_tokener_parse(text_string(&body));
    if (!spec.record || (type != MESSAGE_ATTACH && type != MESSAGE_RESUME))
        return error_set(error, EPROTO, "the helper did not understand its request");
    helper->job = pidfd_open((pid_t)json_get_number(spec.record, "job"), 0);
    helper->supervisor = pidfd_open((pid_t)json_get_number(spec.record, "supervisor"), 0);
    if (type == MESSAGE_RESUME) {
        resume(helper, spec.record);
        return 0;
    }
    if (helper->job < 0)
        return error_errno(error, "the helper cannot watch the job");
    return attach(helper, &spec, error);
}

static void relay(struct helper *helper)
{
    for (const char *line; !helper->guard_gone && (line = log_reader_next(&helper->log));)
        if (helper->already_relayed-- <= 0)
            channel_send_text(helper->channel, MESSAGE_EVENT, line);
}

static void follow_job(struct helper *helper)
{
    AUTO_WAITER(waiter);
    struct pollfd job = {helper->job, POLLIN, 0};
    bool drains = true;

    while (helper->job >= 0 && !job.revents && !helper->guard_gone) {
        if (drains)
            waiter_drain(&waiter, &(struct error){0});

        bool detached = !record_exists(LG_LAYOUT, name_of(helper));

        relay(helper);
        helper->guard_gone = detached;
        if (!detached)
            drains = waiter_wait(&waiter, &job, 1, -1);
    }
    if (!helper->guard_gone)
        return;
    waiter_free(&waiter);
    channel_send_text(helper->channel, MESSAGE_NOTICE,
                      "the guard was detached; from now on the job runs unguarded");
    if (helper->job >= 0)
        TEMP_FAILURE_RETRY(poll(&job, 1, -1));
}

static void await_empty_cgroup(const struct helper *helper)
{
    for (int64_t deadline = clock_ms() + EMPTY_PATIENCE_MS;
         cgroup_populated(helper->cgroup) && clock_ms() < deadline;)
        usleep(1000);
}

/* Returns the counters. The guard stays for as long as any of its processes does. */
static json_object *release_guard(struct helper *helper, const struct orphans *orphans)
{
    AUTO_ENGINE(engine);
    AUTO_CENSUS struct census census = {0};
    struct error ignored;

    guards_open(&engine, &ignored);

    struct lg_guard *guard = own_guard(helper, &engine);

    if (!guard) {
        cgroup_remove(json_get_text(helper->state, "cgroup"));
        return NULL;
    }

    bool stays = census_take(&census, &ignored) < 0 || census_next(&census, guard->id, NULL);

    if (!stays)
        await_empty_cgroup(helper);

    json_object *counters = stays ? guard_counters(guard) : guard_end(&engine, guard);

    json_set_bool(counters, "stays", stays);
    json_set_number(counters, "orphans", (int64_t)orphans->found);
    return counters;
}

static void finish(struct helper *helper)
{
    struct orphans orphans = {0};
    struct error error;

    /* The supervisor may have stopped along with a job that was then continued without it. */
    pidfd_send_signal(helper->supervisor, SIGCONT, NULL, 0);
    if (orphans_settle(name_of(helper), json_get_number(helper->state, "id"),
                       json_get_bool(helper->state, "keep_orphans"), &orphans, &error) < 0)
        channel_send_text(helper->channel, MESSAGE_NOTICE, error.text);

    AUTO_JSON json_object *counters = release_guard(helper, &orphans);

    relay(helper);
    channel_send_text(helper->channel, MESSAGE_DONE, json_line(counters));
}

static void detach_from_caller(void)
{
    static const int ignored[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ};
    sigset_t none;

    setsid();
    prctl(PR_SET_NAME, "liveguard-help");
    for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
        signal(ignored[i], SIG_IGN);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* Limits that are meant for the job must not cost us the log. */
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    if (chdir("/") < 0)
        errno = 0;
}

_Noreturn void helper_main(int channel)
{
    struct helper helper = {.channel = process_shed_descriptors(channel), .cgroup = -1};
    struct error error;

    detach_from_caller();
    if (take_request(&helper, &error) < 0) {
        channel_send_text(helper.channel, MESSAGE_FAILED, error.text);
        _exit(EXIT_FAILURE);
    }
    helper.log = log_reader_at(name_of(&helper),
                               (struct log_position){json_get_number(helper.state, "log_file"),
                                                     json_get_number(helper.state, "log_offset")});
    json_set_number(helper.state, "helper", getpid());
    channel_send_text(helper.channel, MESSAGE_READY, json_line(helper.state));
    follow_job(&helper);
    finish(&helper);
    _exit(EXIT_SUCCESS);
}
