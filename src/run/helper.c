#include "run/helper.h"

#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "events/reader.h"
#include "events/unlogged.h"
#include "events/waiter.h"
#include "guard/create.h"
#include "guard/guard.h"
#include "guard/temp.h"
#include "kernel/pids.h"
#include "kernel/record.h"
#include "run/channel.h"
#include "run/lookout.h"
#include "run/orphans.h"
#include "run/vetting.h"
#include "spec/codec.h"
#include "sys/cgroup.h"
#include "sys/process.h"

#define EMPTY_PATIENCE_MS 1000
#define RETRY_MS 1000
#define UNWATCHED_INTERVAL_MS 250

struct helper {
    int channel;
    const struct ucred *member; /* NULL unless we are the service's */
    int cgroup;
    int job; /* pidfds */
    int supervisor;
    struct spec spec;
    struct log_reader log;
    int64_t already_relayed;
    struct lookout lookout;
    enum guard_state state; /* as the supervisor was last told */
    bool guard_gone;
};

static struct guard own_guard(const struct helper *helper, const struct enforcer *enforcer)
{
    struct guard guard = guard_find(enforcer, helper->spec.name, helper->spec.id);

    return guard.slot && guard.slot->cgroup == (__u64)helper->spec.cgroup_id ? guard
                                                                             : (struct guard){0};
}

/* Limits that are meant for the job must not cost us the log. Lifting one takes a capability. */
static int keep_rights(uint64_t rights, struct error *error)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    return rights_keep(rights | RIGHT(KILL), error);
}

int helper_keep_upkeep_rights(struct error *error)
{
    return keep_rights(guards_upkeep_rights(), error);
}

static int attach(struct helper *helper, struct error *error)
{
    struct new_guard created;

    if (helper->job < 0)
        return error_errno(error, "the helper cannot watch the job");
    spec_protect_pid(&helper->spec, getpid());

    int r = guard_create(&helper->spec, helper->job, &created, error);

    helper->cgroup = created.cgroup;
    /* The job has not started. Its cgroup, if it got that far, can go only after it. */
    if (r < 0 && created.cgroup >= 0) {
        process_signal(helper->job, SIGKILL);
        poll(&(struct pollfd){helper->job, POLLIN, 0}, 1, EMPTY_PATIENCE_MS);
        cgroup_remove(helper->spec.cgroup);
    }
    return r;
}

static int take_post(struct helper *helper, bool is_replacement, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    AUTO_CENSUS struct census census = {0};

    if (is_replacement && (helper->cgroup = cgroup_open_id(helper->spec.cgroup_id)) >= 0)
        flock(helper->cgroup, LOCK_EX | LOCK_NB);

    int r = enforcer_open(&enforcer, false, error);
    struct guard guard = own_guard(helper, &enforcer);

    if (r < 0 || !guard.slot)
        return r;
    r = lookout_start(&helper->lookout, guard, error);
    if (r < 0 || !is_replacement || guard_check(guard, error) < 0)
        return r;
    r = census_take(guard.enforcer, &census, error);
    return r < 0 ? r : pids_protect(guard, &census, getpid(), error);
}

static int receive(const struct helper *helper, struct text *body, struct error *error)
{
    int type = helper->member ? vetting_receive(helper->channel, body, error)
                              : channel_receive(helper->channel, body);

    return type < 0 && !helper->member ? error_set(error, EPROTO, "the helper got no request")
                                       : type;
}

/* Of a member's words, only the guard's name and id count, and whether the job has ended. */
static int recall(struct spec *spec, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    bool has_ended = !spec->job;
    int r = enforcer_open(&enforcer, false, error);
    struct guard guard = guard_find(&enforcer, spec->name, spec->id);

    if (r == 0 && (!guard.slot || guard.slot->member != spec->member))
        return error_set(error, ENOENT, "you have no guard named %s", spec->name);
    if (r == 0)
        r = record_read(guard, spec, error);
    if (r < 0)
        return r;
    spec->cgroup_id = (int64_t)guard.slot->cgroup;
    spec->job = has_ended ? 0 : spec->job;
    return 0;
}

static int read_spec(struct helper *helper, const struct text *body, bool is_new,
                     struct error *error)
{
    enum spec_form form = is_new ? SPEC_WHOLE : SPEC_PINNED;

    if (!helper->member)
        return spec_decode(body, form, &helper->spec, error);

    int r = vetting_decode(body, form, helper->member->uid, &helper->spec, error);

    return r < 0 || is_new ? r : recall(&helper->spec, error);
}

static int take_request(struct helper *helper, struct error *error)
{
    struct spec *spec = &helper->spec;
    AUTO_TEXT struct text body = {0};
    int type = receive(helper, &body, error);

    if (type == MESSAGE_RELAYED && body.length == sizeof(helper->already_relayed)) {
        memcpy(&helper->already_relayed, body.data, body.length);
        type = receive(helper, &body, error);
    }
    if (type != MESSAGE_ATTACH && type != MESSAGE_RESUME)
        return type < 0 ? type : error_set(error, EPROTO, "the helper got no request");

    bool is_new = type == MESSAGE_ATTACH;
    int r = read_spec(helper, &body, is_new, error);

    if (r < 0)
        return r;
    if (!spec->supervised || !spec->cgroup || spec->uid == SPEC_NOBODY ||
        spec->gid == SPEC_NOBODY || spec->supervisor != channel_peer(helper->channel).pid)
        return error_set(error, EPROTO, "the helper's request is not that of a `run`");
    helper->supervisor = process_open((pid_t)spec->supervisor);
    helper->job = process_open((pid_t)spec->job);
    if (is_new && helper->member)
        r = vetting_admit_job(spec, *helper->member, helper->supervisor, helper->job, error);
    if (r == 0 && is_new)
        r = attach(helper, error);
    return r < 0 ? r : take_post(helper, !is_new, error);
}

static void relay(struct helper *helper)
{
    for (const char *line; !helper->guard_gone && (line = log_reader_next(&helper->log));)
        if (helper->already_relayed-- <= 0)
            channel_send_text(helper->channel, MESSAGE_EVENT, line);
}

/* The events come first: once the guard is gone, another may take its name and its log. */
static void relay_and_tell(struct helper *helper, enum guard_state state, const struct error *cause)
{
    relay(helper);
    if (state <= helper->state)
        return;
    if (state == GUARD_ENDED)
        lookout_stop(&helper->lookout);

    AUTO_FREE char *news = xasprintf(
        "the job has lost its guard: %s.\n  %s", cause->text,
        helper->lookout.links < 0
            ? "From now on it runs unguarded."
            : "Count it as unguarded, though `run` holds on to what is left in the kernel.");

    channel_send_text(helper->channel, MESSAGE_LOST, news);
    helper->state = state;
    helper->guard_gone = state >= GUARD_UNPINNED;
}

static void follow_job(struct helper *helper)
{
    AUTO_WAITER(waiter);
    struct pollfd fds[] = {{helper->job, POLLIN, 0}, helper->lookout.mounts}, *job = fds;
    struct error error, cause;
    bool drains = true;

    while (helper->job >= 0 && !job->revents && !helper->guard_gone) {
        bool has_failed = drains && waiter_drain(&waiter, &error) < 0;

        lookout_watch(&helper->lookout, waiter.watch);
        relay_and_tell(helper, lookout_check(&helper->lookout, &cause), &cause);
        if (has_failed && helper->state == GUARD_WHOLE)
            channel_send_text(helper->channel, MESSAGE_NOTICE, error.text);
        if (has_failed)
            poll(job, 1, RETRY_MS);
        if (!helper->guard_gone)
            drains = waiter_wait(&waiter, fds, ARRAY_SIZE(fds),
                                 helper->lookout.is_watching ? -1 : UNWATCHED_INTERVAL_MS);
    }
    if (!helper->guard_gone)
        return;
    waiter_free(&waiter);
    if (helper->job >= 0)
        TEMP_FAILURE_RETRY(poll(job, 1, -1));
}

/* The guard stays for as long as any of its processes does. */
static int release_guard(struct helper *helper, struct helper_result *result, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    AUTO_CENSUS struct census census = {0};
    int r = guards_open(&enforcer, false, error);
    struct guard guard = own_guard(helper, &enforcer);

    if (!guard.slot)
        cgroup_remove(helper->spec.cgroup);
    if (r < 0 || !guard.slot)
        return r;
    result->has_counters = true;
    result->counters = guard_counters(guard);
    r = census_take(guard.enforcer, &census, error);
    result->guard_stays = r < 0 || census_next(&census, guard.slot->id, NULL);
    return result->guard_stays ? r : guard_end(&enforcer, guard, &result->counters, error);
}

static void finish(struct helper *helper)
{
    const struct spec *spec = &helper->spec;
    struct orphans orphans = {spec->name, spec->id, spec->keep_orphans, spec->orphan_grace_ms,
                              0,          0};
    struct helper_result result = {0};
    struct error error, cause;

    /* The supervisor may have stopped along with a job that was then continued without it. */
    process_signal(helper->supervisor, SIGCONT);
    if (orphans_settle(&orphans, &error) < 0)
        channel_send_text(helper->channel, MESSAGE_NOTICE, error.text);
    /* An exiting process leaves the census before it leaves its cgroup. */
    for (int64_t deadline = clock_ms() + EMPTY_PATIENCE_MS;
         !orphans.left && cgroup_populated(helper->cgroup) && clock_ms() < deadline;)
        usleep(1000);
    if (!orphans.left && !(helper->guard_gone && cgroup_populated(helper->cgroup)) &&
        guard_remove_temp(spec, &result.temp_bytes, &error) < 0)
        channel_send_text(helper->channel, MESSAGE_NOTICE, error.text);
    result.oom_kills = cgroup_number(helper->cgroup, "memory.events", "oom")
                           ? cgroup_number(helper->cgroup, "memory.events", "oom_kill")
                           : 0;
    result.orphans = (int64_t)orphans.found;

    /* Nothing mends a guard, so one that is whole after the job's end was whole throughout. */
    enum guard_state state = lookout_check(&helper->lookout, &cause);

    if (release_guard(helper, &result, &error) < 0)
        channel_send_text(helper->channel, MESSAGE_NOTICE, error.text);
    relay_and_tell(helper, state, &cause);
    unlogged_remove(spec->cgroup_id);
    channel_send(helper->channel, MESSAGE_DONE, &result, sizeof(result));
}

static void announce(struct helper *helper)
{
    AUTO_TEXT struct text bytes = {0};

    spec_encode(&helper->spec, SPEC_PINNED, &bytes);
    channel_send(helper->channel, MESSAGE_READY, bytes.data, bytes.length);
}

_Noreturn void helper_main(int channel, const struct ucred *member)
{
    struct helper helper = {.channel = process_shed_descriptors(channel, false),
                            .member = member,
                            .cgroup = -1,
                            .lookout = LOOKOUT_NONE};
    pid_t self = getpid();
    struct error error;

    process_detach("liveguard-help");
    channel_send(helper.channel, MESSAGE_HELLO, &self, sizeof(self));
    if (keep_rights(guard_creation_rights() | RIGHT(SETPCAP), &error) < 0 ||
        take_request(&helper, &error) < 0 || helper_keep_upkeep_rights(&error) < 0) {
        channel_send_text(helper.channel, MESSAGE_FAILED, error.text);
        _exit(EXIT_FAILURE);
    }
    helper.log = log_reader_at(helper.spec.name,
                               (struct log_position){helper.spec.log_file, helper.spec.log_offset});
    helper.log.cgroup = helper.spec.cgroup_id;
    helper.log.member = helper.spec.member;
    announce(&helper);
    follow_job(&helper);
    finish(&helper);
    _exit(EXIT_SUCCESS);
}
