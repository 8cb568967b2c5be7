#include "subjects/signals/signals.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "policy/layer.h"
#include "spec/spec.h"
#include "subjects/signals/events.h"

#define ORPHAN_GRACE_MAX 3600

static int set_signals(const struct policy_layer *layer, const char *mode, struct strlist *list,
                       struct error *error)
{
    bool confines = strcasecmp(mode, "confined") == 0;

    (void)list;
    if (!confines && strcasecmp(mode, "protected-only") != 0)
        return error_set(error, EINVAL, "expected confined or protected-only, not \"%.100s\"",
                         mode);
    layer->policy->rules[LG_RULE_SIGNAL_OUTSIDE].state = confines ? RULE_ON : RULE_OFF;
    return 0;
}

static int set_orphan_grace(const struct policy_layer *layer, const char *text,
                            struct strlist *list, struct error *error)
{
    char *unit;
    double number = strtod(text, &unit);
    double ms = strcasecmp(unit, "ms") == 0 ? number : number * 1000;

    if (!isdigit((unsigned char)*text) || ms > ORPHAN_GRACE_MAX * 1000 ||
        (*unit && strcasecmp(unit, "s") != 0 && strcasecmp(unit, "ms") != 0))
        return error_set(error, EINVAL,
                         "expected up to %d seconds, as 5, 0.5s or 200ms, not \"%.100s\"",
                         ORPHAN_GRACE_MAX, text);
    (void)layer;
    strlist_push(list, xasprintf("%lld", (long long)ms));
    return 0;
}

static int add_pid(const struct policy_layer *layer, const char *text, struct strlist *list,
                   struct error *error)
{
    uint64_t pid;

    if (parse_number(text, INT_MAX, &pid) < 0 || pid == 0)
        return error_set(error, EINVAL, "\"%.100s\" is not a PID", text);

    AUTO_FREE char *path = xasprintf("/proc/%d", (int)pid);

    if (access(path, F_OK) < 0)
        return error_set(error, ESRCH, "no such process: PID %d does not exist", (int)pid);
    (void)layer;
    strlist_push(list, xasprintf("%d", (int)pid));
    return 0;
}

static const struct setting signals_setting = {
    .name = "signals",
    .form = SETTING_TEXT,
    .help = "Refuse signals to all processes outside the job, or only to protected ones.",
    .schema = "{'enum': ['confined', 'protected-only']}",
    .flag = {"signals", "confined|protected-only",
             "refuse signals to all processes outside the job, or only to protected ones"},
    .add = set_signals,
};

static const struct setting pids_setting = {
    .name = "protect.pids",
    .help = "Processes that no signal may reach.",
    .schema = "{'anyOf': [{'type': 'integer', 'minimum': 1}, {'type': 'array', 'items': {'type': "
              "'integer', 'minimum': 1}}]}",
    .flag = {"protect-pid", "PID", "refuse every signal to this process"},
    .add = add_pid,
    .is_numeric = true,
    .status = "protected.pids",
    .title = "protected PIDs",
};

static const struct setting orphan_grace_setting = {
    .name = "orphan-grace",
    .form = SETTING_TEXT,
    .help = "How long processes may outlive the command of `run` before they are orphans: seconds, "
            "or a number with s or ms.",
    .schema = "{'type': ['number', 'string']}",
    .fallback = "2000",
    .flag = {"orphan-grace", "SECONDS",
             "how long processes may outlive the command before they are orphans (default: 2)"},
    .add = set_orphan_grace,
    .is_numeric = true,
    .listed_as = "orphan-grace-ms",
};

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    (void)error;
    strlist_for_each(pid, VALUES(policy, pids))
        spec_protect_pid(spec, (pid_t)strtol(pid, NULL, 10));
    spec->orphan_grace_ms = NUMBER_OF(policy, orphan_grace);
    return 0;
}

const struct subject signals_subject = {
    .settings = LIST_OF(setting, &signals_setting, &pids_setting, &orphan_grace_setting),
    .kinds = LIST_OF(event_kind, &signal_kind, &broadcast_kind),
    .survey = survey,
    .advise = signals_advise,
    .describe = signals_describe,
};
