#include "subjects/signals/events.h"

#include <signal.h>
#include <string.h>

#include "events/describe.h"

static char *signal_name(int signal)
{
    if (sigabbrev_np(signal))
        return xstrdup(sigabbrev_np(signal));
    return signal >= SIGRTMIN ? xasprintf("RTMIN+%d", signal - SIGRTMIN) : xasprintf("%d", signal);
}

static void set_signal(const struct denial *denial)
{
    denial_set_process(denial);
    denial_set_path(denial, "cgroup", "/");
    json_give_text(denial->target, "signal", signal_name((int)denial->raw->detail));
}

static void set_broadcast(const struct denial *denial)
{
    json_set_number(denial->target, "pid", -1);
    json_give_text(denial->target, "signal", signal_name((int)denial->raw->detail));
}

const struct event_kind signal_kind = {LG_KIND_SIGNAL, "signal", .set_target = set_signal};
const struct event_kind broadcast_kind = {LG_KIND_BROADCAST, "signal", .set_target = set_broadcast};

void signals_advise(const struct denial *denial)
{
    if (denial->raw->rule == LG_RULE_SIGNAL_PROTECTED && denial->raw->kind != LG_KIND_SIGNAL)
        denial_advise(denial,
                      "this would act on a protected unit, which no waiver allows. Mock the "
                      "call, or take the unit out of protect.units.");
}

static void add_signal(struct text *text, json_object *target)
{
    const char *cgroup = strrchr(json_get_text(target, "cgroup"), '/') ?: "/";

    if (json_get_number(target, "pid") == -1) {
        json_fill(text, " signal {signal} to every process, by kill(-1)", target);
        return;
    }
    json_fill(text, " signal {signal} to {pid} ({comm}", target);
    text_add_printablef(text, "%s%s)", cgroup[1] ? ", " : "", cgroup + 1);
}

bool signals_describe(struct text *text, json_object *event)
{
    if (event_is(event, "signal"))
        add_signal(text, json_get(event, "target"));
    return event_is(event, "signal");
}
