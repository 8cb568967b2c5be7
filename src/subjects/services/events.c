#include "subjects/services/events.h"

#include <string.h>

#include "events/allowance.h"
#include "events/describe.h"

static void set_socket(const struct denial *denial)
{
    const struct strlist *texts = &denial->texts;

    denial_set_process(denial);
    json_give_text(
        denial->target, "path",
        xasprintf("%s%s", denial->raw->detail ? "@" : "", texts->count ? texts->items[0] : ""));
    if (texts->count > 1)
        json_set_text(denial->target, "member", texts->items[1]);
    if (texts->count > 2 && *texts->items[2])
        json_give_text(denial->target, "argument", redact_value(denial->harmless, texts->items[2]));
}

const struct event_kind connection_kind = {LG_KIND_CONNECT, "socket", .set_target = set_socket};
const struct event_kind call_kind = {LG_KIND_BUS_CALL, "socket", .set_target = set_socket};

static char *on_deputy(const struct denial *denial)
{
    const char *server = json_get_text(denial->target, "comm");
    const char *way = starts_with(server, "tmux")         ? "as `tmux -L NAME` does"
                      : strcasecmp(server, "screen") == 0 ? "with a SCREENDIR of its own"
                                                          : NULL;

    return way ? xasprintf(
                     "this server runs outside the job and would act for it. Start a server of "
                     "the test's own, %s. To let it happen: --allow deputy",
                     way)
               : NULL;
}

void services_advise(const struct denial *denial)
{
    int rule = denial->raw->rule;
    AUTO_FREE char *advice = rule == LG_RULE_DEPUTY ? on_deputy(denial) : NULL;

    if (advice)
        denial_advise(denial, advice);
    else if (rule == LG_RULE_SERVICE_CONTROL && denial->raw->kind != LG_KIND_EXEC)
        denial_advise(denial,
                      "this would change the host's services or power state. Mock the call, or "
                      "give the test a bus of its own with dbus-run-session. To let it happen: "
                      "--allow service-control");
    else if (rule == LG_RULE_KEYRING)
        allowance_offer(denial->event, builtin_rules[rule].because, "keyring.allow",
                        json_get_text(denial->target, "member"));
}

static const char *words_for_socket(json_object *target)
{
    if (strchr(json_get_text(target, "member"), '.'))
        return " Varlink call {member}({argument}) on {path}";
    if (json_get(target, "member"))
        return " D-Bus call {member}({argument}) on {path}";
    return json_get(target, "pid") ? " connection to {path} ({pid} {comm})"
                                   : " connection to {path}";
}

bool services_describe(struct text *text, json_object *event)
{
    json_object *target = json_get(event, "target");

    if (!event_is(event, "socket"))
        return false;
    if (same_string(json_get_text(event, "rule"), builtin_rules[LG_RULE_KEYRING].id))
        json_fill(text, " request {member} to a keyring or an agent on {path}", target);
    else
        json_fill(text, words_for_socket(target), target);
    return true;
}
