#include "subjects/work/keeper.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "subjects/work/ending.h"
#include "subjects/work/holds.h"
#include "subjects/work/intake.h"
#include "subjects/work/kernel.h"
#include "subjects/work/protocol.h"
#include "subjects/work/refs.h"
#include "subjects/work/settings.h"
#include "subjects/work/sweep.h"
#include "subjects/work/uncommitted.h"
#include "sys/cgroup.h"
#include "sys/process.h"

#define GATHER_US 10000
/* Nothing tells a keeper that the cgroup of an attached guard has gone. */
#define PING_MS 10000
#define REFS_DELAY_MS 300
#define UNWATCHED_MS 500
/* Without a watch, surveys take at most a tenth of the time. */
#define UNWATCHED_FACTOR 10
#define RESTART_US 50000
#define QUICK_DEATHS_MAX 20

/* What outlasts a keeper that is killed. */
struct post {
    struct run_head head;
    char name[LG_NAME_MAX + 1];
    uint32_t guard;
    int listener;
    int gate;
};

struct keeper {
    struct post *post;
    struct tracker tracker;
    bool has_surveyed;
    bool has_ended;
    int64_t next_survey; /* INT64_MAX while the watch sees all */
    int64_t next_refs;
};

static bool guard_stands(struct keeper *keeper)
{
    struct ledger *ledger = &keeper->tracker.ledger;

    return kernel_ask(ledger->guard, LG_KEEPER_PING, ledger_get(ledger, ledger->head.root)->place,
                      0);
}

static void survey_again(struct keeper *keeper)
{
    int64_t start = clock_ms();

    intake_again(&keeper->tracker);
    keeper->tracker.refs_are_stale = keeper->tracker.has_seen_changes = true;
    keeper->next_survey =
        keeper->tracker.watch.failure
            ? clock_ms() + MAX(UNWATCHED_MS, (clock_ms() - start) * UNWATCHED_FACTOR)
            : INT64_MAX;
}

static void catch_up(struct keeper *keeper, int64_t until)
{
    struct tracker *tracker = &keeper->tracker;
    struct store *store = &tracker->ledger.store;

    if (!tracker_read_events(tracker) ||
        (keeper->next_survey < INT64_MAX && keeper->next_survey <= until))
        survey_again(keeper);
    tracker_settle(tracker, until);
    if (tracker->refs_directory && tracker->refs_are_stale) {
        keeper->next_refs = MIN(keeper->next_refs, clock_ms() + REFS_DELAY_MS);
        if (keeper->next_refs <= until) {
            ending_note_refs(tracker);
            keeper->next_refs = INT64_MAX;
        }
    }
    if (store->added > NUMBER_OF(tracker->ledger.spec, checkout_max))
        store_sweep(store);
}

static void add_warnings(const struct tracker *tracker, struct text *reply)
{
    AUTO_FREE char *unwatched = xasprintf(
        "cannot watch %s: %s. Edits from outside the job are copied late; raise the limits in "
        "/proc/sys/fs/inotify",
        tracker->ledger.head.root,
        tracker->watch.failure == ENOSPC ? "too many watches" : strerror(tracker->watch.failure));
    AUTO_FREE char *unstored =
        xasprintf("no copies can be kept, so what git does not have is read-only: %s",
                  tracker->ledger.store_failure.text);

    if (tracker->watch.failure)
        protocol_add(reply, REPLY_WARNING, unwatched);
    if (*tracker->ledger.store_failure.text)
        protocol_add(reply, REPLY_WARNING, unstored);
}

static int survey(struct keeper *keeper, struct text *reply, struct error *error)
{
    struct tracker *tracker = &keeper->tracker;
    AUTO_STRLIST struct strlist uncommitted = {0};
    bool is_awaited = uncommitted_is_awaited(tracker->ledger.spec, keeper->post->head.root);
    int r = intake_first(tracker, is_awaited ? &uncommitted : NULL, error);

    keeper->has_surveyed = true;
    keeper->next_survey = tracker->watch.failure ? clock_ms() : INT64_MAX;
    if (r == 0 && tracker->refs_directory)
        ending_note_refs(tracker);
    strlist_for_each(path, &uncommitted)
        protocol_add(reply, REPLY_UNCOMMITTED, path);
    add_warnings(tracker, reply);
    return r;
}

static int begin(struct keeper *keeper, const struct keeper_request *request, struct text *reply,
                 struct error *error)
{
    struct ledger *ledger = &keeper->tracker.ledger;
    int r = keeper->has_surveyed ? 0 : survey(keeper, reply, error);

    memcpy(keeper->post->name, request->name, sizeof(request->name));
    ledger->guard = keeper->post->guard = request->guard;
    ending_name_run(&keeper->tracker);
    if (r == 0 && !guard_stands(keeper))
        return error_set(error, ENOENT,
                         "the kernel does not answer the process that keeps its copies");
    if (r == 0)
        r = holds_send_all(ledger, error);
    if (r == 0)
        catch_up(keeper, INT64_MAX);
    return r;
}

static void end(struct keeper *keeper)
{
    ending_close_run(&keeper->tracker);
    keeper->has_ended = true;
}

static void serve_request(struct keeper *keeper)
{
    struct keeper_request request;
    AUTO_CLOSE int connection = protocol_accept(keeper->post->listener, &request);
    AUTO_TEXT struct text reply = {0};
    struct error error;
    int r = 0;

    if (connection < 0)
        return;
    if (request.kind == KEEPER_SURVEY)
        r = survey(keeper, &reply, &error);
    else if (request.kind == KEEPER_BEGIN)
        r = begin(keeper, &request, &reply, &error);
    else if (guard_stands(keeper))
        catch_up(keeper, INT64_MAX);
    else if (request.kind == KEEPER_SUM_UP)
        keeper->has_ended = true;
    if (request.kind == KEEPER_SUM_UP)
        ending_list_changes(&keeper->tracker, &reply);
    if (keeper->has_ended) {
        end(keeper);
        protocol_add(&reply, REPLY_LEAVING, "");
    }
    if (r < 0)
        protocol_add(&reply, REPLY_ERROR, error.text);
    protocol_reply(connection, &reply);
}

static int timeout_until(int64_t time)
{
    return time == INT64_MAX ? -1 : (int)MAX(0, time - clock_ms());
}

static void serve(struct keeper *keeper)
{
    struct tracker *tracker = &keeper->tracker;
    struct pollfd fds[] = {
        {keeper->post->listener, POLLIN, 0}, {keeper->post->gate, POLLRDHUP, 0}, {-1, POLLIN, 0}};

    for (bool stands = tracker->ledger.guard; !keeper->has_ended;) {
        int64_t next =
            stands ? MIN(tracker_next_due(tracker), MIN(keeper->next_survey, keeper->next_refs))
                   : INT64_MAX;

        fds[2].fd = stands ? tracker->watch.fd : -1;
        poll(fds, ARRAY_SIZE(fds),
             timeout_until(fds[1].fd < 0 ? MIN(next, clock_ms() + PING_MS) : next));
        if (fds[1].revents)
            fds[1].fd = -1;
        if (fds[0].revents)
            serve_request(keeper);
        else if (fds[2].revents)
            usleep(GATHER_US);
        stands = !keeper->has_ended && guard_stands(keeper);
        if (stands)
            catch_up(keeper, clock_ms());
        else if (fds[1].fd < 0 && !keeper->has_ended)
            end(keeper);
    }
}

static _Noreturn void work(const struct spec *spec, const struct mounts *mounts, struct post *post)
{
    struct keeper keeper = {post, .next_survey = INT64_MAX, .next_refs = INT64_MAX};
    struct tracker *tracker = &keeper.tracker;

    ledger_init(&tracker->ledger, spec, mounts, &post->head);
    tracker->watch = watch_open();
    tracker->ledger.guard = post->guard;
    if (spec->rules[LG_RULE_IRREVERSIBLE].state != RULE_UNUSED && keeps_copies(spec))
        tracker->refs_directory = refs_directory(post->head.root);
    tracker->refs = json_object_new_object();
    tracker->new_refs = json_object_new_object();
    if (post->guard) {
        ending_resume_run(tracker);
        keeper.has_surveyed = true;
        keeper.next_survey = 0;
    }
    serve(&keeper);
    _exit(EXIT_SUCCESS);
}

/* It does nothing else, so that nothing but a signal can end it too. */
static void stand_by(const struct spec *spec, const struct mounts *mounts, struct post *post)
{
    for (int deaths = 0, status = 1; status != 0 && deaths < QUICK_DEATHS_MAX;) {
        int64_t start = clock_ms();
        pid_t worker = fork();

        if (worker == 0)
            work(spec, mounts, post);
        if (worker < 0 || TEMP_FAILURE_RETRY(waitpid(worker, &status, 0)) < 0 || status != 0)
            usleep(RESTART_US);
        deaths = clock_ms() - start < PING_MS / 10 ? deaths + 1 : 0;
    }
}

void keeper_main(const struct spec *spec, const struct user *user, const char *root,
                 const char *address, int gate)
{
    struct post *post =
        mmap(NULL, sizeof(*post), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    AUTO_MOUNTS struct mounts mounts = {0};
    struct error error;

    gate = process_shed_descriptors(gate, false);
    process_detach(KEEPER_NAME);
    if (!spec->supervised)
        cgroup_leave_callers();

    int r = post == MAP_FAILED ? -errno : user_become(user, &error);

    if (r == 0)
        r = mounts_read(&mounts, &error);
    if (r == 0)
        r = protocol_listen(address);
    if (file_write_all(gate, &(int){MIN(r, 0)}, sizeof(int)) < 0 || r < 0)
        _exit(EXIT_FAILURE);
    *post = (struct post){
        .head = {root, post->name, address, clock_ns(CLOCK_REALTIME), NUMBER_OF(spec, days),
                 NUMBER_OF(spec, checkout_max)},
        .listener = r,
        .gate = gate,
    };
    stand_by(spec, &mounts, post);
    _exit(EXIT_SUCCESS);
}
