#include "subjects/relay/relay.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "endpoint.h"
#include "events/denial.h"
#include "events/describe.h"
#include "subjects/relay/amendments.h"
#include "subjects/relay/standby.h"
#include "sys/process.h"

#define FULL_PAUSE_US 100000
#define STACK_BYTES (256 << 10)

const struct setting relay_pid_setting = {.name = "relay.pid", .form = SETTING_FACT};

int relay_accept(struct relay *relay, int listener, int other)
{
    struct pollfd fds[] = {{relay->ending, POLLIN, 0}, {listener, POLLIN, 0}, {other, POLLIN, 0}};

    while (poll(fds, ARRAY_SIZE(fds), -1) < 0 || !fds[0].revents) {
        int client = accept4(fds[1].revents ? listener : other, NULL, NULL, SOCK_CLOEXEC);

        if (client >= 0) {
            relay_follow_amendments(relay);
            return client;
        }
        if (errno == EMFILE || errno == ENFILE)
            usleep(FULL_PAUSE_US);
    }
    return -1;
}

bool relay_has_ended(const struct relay *relay)
{
    return poll(&(struct pollfd){relay->ending, POLLIN, 0}, 1, 0) > 0;
}

bool relay_start_thread(pthread_t *thread, void *(*main)(void *), void *context)
{
    CLEANUP(pthread_attr_destroy) pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    return pthread_create(thread, &attributes, main, context) == 0;
}

void relay_mark_name(struct spec *spec, __u32 kind, const struct sockaddr_un *address)
{
    __u64 words[LG_SOCKET_NAME_WORDS] = {0};

    memcpy(words, address->sun_path, sizeof(address->sun_path));
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        if (words[i])
            spec_add_mark(spec, kind, i, words[i]);
}

static int take_report(struct spec *spec, const struct standby_plan *plan, int gate,
                       struct strlist *variables, struct error *error)
{
    struct standby_report report;

    if (TEMP_FAILURE_RETRY(recv(gate, &report, sizeof(report), MSG_WAITALL)) != sizeof(report))
        return error_set(error, EPIPE, "the relay for %s did not start", plan->parts[0]->servers);
    for (size_t i = 0; i < report.mark_count; i++)
        spec_add_mark(spec, report.marks[i].kind, report.marks[i].hash, report.marks[i].value);

    int open = 0;

    for (size_t i = 0; i < plan->count; i++) {
        const struct relay_part *part = plan->parts[i];
        int r = report.results[i];

        if (r < 0)
            return error_set(error, r, "cannot start the relay for %s: %s", part->servers,
                             strerror(-r));
        open += r;
        if (part->announce && (r = part->announce(spec, r, variables, error)) < 0)
            return r;
    }
    return open;
}

static int start(struct spec *spec, const struct user *user, int *gate, struct strlist *variables,
                 struct error *error)
{
    struct standby_plan plan = {0};
    int pair[2];

    for_each_subject(subject)
    {
        int r = subject->relay ? subject->relay->prepare(spec, user, error) : 0;

        if (r < 0)
            return r;
        if (r)
            plan.parts[plan.count++] = subject->relay;
    }
    if (!plan.count)
        return 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_errno(error, "cannot create a socket");

    AUTO_CLOSE int ours = pair[0];
    pid_t standby = fork();

    if (standby == 0)
        standby_main(spec, user, &plan, pair[1]);
    cleanup_close(&pair[1]);

    int r = standby < 0 ? error_errno(error, "cannot start the relay")
                        : take_report(spec, &plan, ours, variables, error);

    if (r <= 0)
        return r;
    if (spec->supervised)
        spec_protect_pid(spec, standby);
    values_set(&spec->values, &relay_pid_setting, xasprintf("%d", standby));
    *gate = take_fd(&ours);
    return 0;
}

static void set_target(const struct denial *denial)
{
    json_set_text(denial->target, "name", denial->texts.count ? denial->texts.items[0] : "");
    json_object_object_del(denial->event, "rule");
    json_set_text(denial->event, "because",
                  "Its connections were closed, and nothing passed unread. It was started again.");
    json_set_bool(denial->event, "at_once", true);
}

static const struct event_kind relay_kind = {LG_KIND_RELAY, "relay", .set_target = set_target,
                                             .hides_arguments = true};

static bool describe(struct text *text, json_object *event)
{
    if (event_is(event, "relay"))
        json_fill(text, " the death of the relay for {name}", json_get(event, "target"));
    return event_is(event, "relay");
}

/* One that was started from inside the job ends with its guard. */
static bool spares(const struct spec *spec, int pid)
{
    AUTO_FREE char *name = process_name(pid);

    (void)spec;
    return same_string(name, STANDBY_NAME) || starts_with(name, "lg-relay-");
}

const struct subject relay_subject = {
    .settings = LIST_OF(setting, &relay_pid_setting),
    .kinds = LIST_OF(event_kind, &relay_kind),
    .start_companion = start,
    .describe = describe,
    .spares = spares,
};
