#include "events/encode.h"

#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "events/allowance.h"
#include "events/denial.h"
#include "layout.h"
#include "sys/cgroup.h"
#include "sys/process.h"

#define FORMAT_VERSION 1

char *encode_time(int64_t boot_time)
{
    int64_t time = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME) + boot_time;
    time_t seconds = time / NS_PER_SECOND;
    char text[64];

    strftime(text, sizeof(text), "%FT%T", gmtime_r(&seconds, &(struct tm){0}));
    return xasprintf("%s.%03lldZ", text, time % NS_PER_SECOND / NS_PER_MS);
}

static json_object *new_event(const struct spec *spec, int64_t boot_time, const char *action,
                              const char *kind)
{
    json_object *event = json_object_new_object();

    json_set_number(event, "version", FORMAT_VERSION);
    json_give_text(event, "time", encode_time(boot_time));
    json_set_text(event, "guard", spec->name);
    json_set_text(event, "action", action);
    json_set_text(event, "kind", kind);
    return event;
}

static void add_texts_of(struct harmless *harmless, json_object *target)
{
    json_object_object_foreach(target, key, value)
        if (word_in(key, "pid comm signal path name database address port"))
            strlist_add(&harmless->texts, json_object_get_string(value));
}

static void set_actor(json_object *actor, const struct denial *denial, bool hides_arguments)
{
    const struct lg_event *raw = denial->raw;
    json_object *ancestors = json_object_new_array();

    json_set_number(actor, "pid", raw->actor.pid);
    json_set_number(actor, "uid", raw->uid);
    event_set_process(actor, &raw->actor);
    if (!hides_arguments)
        event_set_arguments(actor, denial->harmless, denial->bytes - raw->actor_bytes,
                            raw->actor_bytes, raw->flags & LG_ACTOR_CUT);
    for (int i = 0; i < LG_ANCESTORS && raw->ancestors[i].pid; i++)
        json_push(ancestors, event_set_process(json_object_new_object(), &raw->ancestors[i]));
    json_set(actor, "ancestors", ancestors);
}

static const struct event_kind *kind_of(const struct lg_event *raw)
{
    for_each_subject(subject) for (const struct event_kind *const *kind = subject->kinds;
                                   kind && *kind;
                                   kind++) if ((*kind)->number == raw->kind) return *kind;
    return NULL;
}

json_object *encode_kernel_event(const struct spec *spec, const struct lg_event *raw, size_t size)
{
    static const char *const actions[LG_ACTIONS] = {"denied", "audited", "waived", "noted"};
    const char *label = (const char *)(raw + 1);
    const struct event_kind *kind = kind_of(raw);
    const struct spec_rule *rule = raw->rule < spec->rule_count ? &spec->rules[raw->rule] : NULL;
    json_object *event = new_event(spec, (int64_t)raw->boot_time, actions[raw->action % LG_ACTIONS],
                                   kind ? kind->name : "unknown");

    json_set_text(event, "rule", rule ? rule->id : "");
    json_set_text(event, "because", rule ? rule->because : "");
    if (!kind || size != sizeof(*raw) + raw->label_bytes + raw->actor_bytes + raw->target_bytes)
        return event;
    if (raw->label_bytes)
        json_give_text(event, "scope", xstrndup(label, raw->label_bytes));

    AUTO_HARMLESS struct harmless harmless = harmless_for(spec, rule, (pid_t)raw->actor.pid);
    json_object *actor = json_set(event, "actor", json_object_new_object());
    struct denial denial = {
        .spec = spec,
        .harmless = &harmless,
        .raw = raw,
        .bytes = label + raw->label_bytes + raw->actor_bytes,
        .event = event,
        .target = json_set(event, "target", json_object_new_object()),
    };

    strlist_split(&denial.texts, denial.bytes, raw->target_bytes);
    strlist_add(&harmless.texts, json_get_text(event, "scope"));
    kind->set_target(&denial);
    add_texts_of(&harmless, denial.target);
    set_actor(actor, &denial, kind->hides_arguments);
    SUBJECTS_TELL(react, &denial);
    if (rule)
        SUBJECTS_TELL(advise, &denial);
    if (spec->policy_file)
        allowance_name_file(event, spec->policy_file);
    strlist_free(&denial.texts);
    return event;
}

json_object *encode_news(const struct spec *spec, const char *action, const char *kind)
{
    json_object *event = new_event(spec, clock_ns(CLOCK_BOOTTIME), action, kind);

    json_set(event, "target", json_object_new_object());
    return event;
}

json_object *encode_lost(const struct spec *spec, uint64_t count)
{
    json_object *event =
        new_event(spec, clock_ns(CLOCK_BOOTTIME), spec->audit ? "audited" : "denied", "lost");

    json_set_number(event, "count", (int64_t)count);
    json_set_number(json_set(event, "target", json_object_new_object()), "count", (int64_t)count);
    return event;
}

json_object *encode_orphan(const struct spec *spec, const char *action, int pid, int64_t start_time)
{
    int64_t now = clock_ns(CLOCK_BOOTTIME);
    json_object *event = new_event(spec, now, action, "orphan");
    json_object *target = json_set(event, "target", json_object_new_object());
    AUTO_HARMLESS struct harmless harmless = harmless_for(spec, NULL, pid);
    AUTO_TEXT struct text arguments = {0};

    process_read(pid, "cmdline", &arguments);

    bool is_cut = arguments.length > LG_TARGET_BYTES;

    json_set_number(target, "pid", pid);
    json_give_text(target, "comm", process_name(pid));
    json_give_text(target, "cgroup", cgroup_of(pid) ?: xstrdup(""));
    event_set_arguments(target, &harmless, text_string(&arguments),
                        is_cut ? LG_TARGET_BYTES : arguments.length, is_cut);
    json_set_number(target, "age_seconds", (now - start_time) / NS_PER_SECOND);
    return event;
}
