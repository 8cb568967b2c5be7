#include "events/encode.h"

#include <signal.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "events/advice.h"
#include "events/connect.h"
#include "events/container.h"
#include "events/redact.h"
#include "layout.h"
#include "spec/anchors.h"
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

static void set_arguments(json_object *object, const struct harmless *harmless, const char *bytes,
                          size_t count, bool is_cut)
{
    AUTO_STRLIST struct strlist arguments = {0};
    AUTO_STRLIST struct strlist shown = {0};

    strlist_split(&arguments, bytes, count);
    redact_arguments(harmless, &arguments, &shown);
    json_set(object, "argv", json_texts(&shown));
    if (is_cut)
        json_set_bool(object, "truncated", true);
}

static json_object *set_process(json_object *object, const struct lg_process *process)
{
    json_set_number(object, "pid", process->pid);
    json_give_text(object, "comm", xstrndup(process->comm, sizeof(process->comm)));
    return object;
}

static void set_actor(json_object *actor, const struct harmless *harmless,
                      const struct lg_event *raw, const char *arguments)
{
    json_object *ancestors = json_object_new_array();

    json_set_number(actor, "pid", raw->actor.pid);
    json_set_number(actor, "uid", raw->uid);
    set_process(actor, &raw->actor);
    if (raw->kind != LG_KIND_ENV)
        set_arguments(actor, harmless, arguments, raw->actor_bytes, raw->flags & LG_ACTOR_CUT);
    for (int i = 0; i < LG_ANCESTORS && raw->ancestors[i].pid; i++)
        json_push(ancestors, set_process(json_object_new_object(), &raw->ancestors[i]));
    json_set(actor, "ancestors", ancestors);
}

/* The kernel gives the last name first, so a cut takes those nearest to `base`. */
static void set_path(json_object *target, const char *key, const char *base,
                     const struct strlist *names, bool is_cut)
{
    AUTO_TEXT struct text path = {0};

    text_add(&path, same_string(base, "/") && names->count ? "" : base);
    for (size_t i = names->count; i > 0; i--)
        text_addf(&path, "/%s", is_cut && i == names->count ? "…" : names->items[i - 1]);
    json_set_text(target, key, text_string(&path));
}

static char *signal_name(int signal)
{
    if (sigabbrev_np(signal))
        return xstrdup(sigabbrev_np(signal));
    return signal >= SIGRTMIN ? xasprintf("RTMIN+%d", signal - SIGRTMIN) : xasprintf("%d", signal);
}

static void set_file(json_object *target, const struct spec *spec, const struct lg_event *raw,
                     const struct strlist *names)
{
    static const char *const operations[] = {
        [LG_OP_WRITE] = "write",       [LG_OP_ATTRIBUTES] = "attributes",
        [LG_OP_TRUNCATE] = "truncate", [LG_OP_TIMES] = "times",
        [LG_OP_CREATE] = "create",     [LG_OP_MKDIR] = "create",
        [LG_OP_SYMLINK] = "create",    [LG_OP_UNLINK] = "delete",
        [LG_OP_RMDIR] = "delete",      [LG_OP_LINK_FROM] = "link",
        [LG_OP_LINK_TO] = "link",      [LG_OP_MOVE_FROM] = "rename",
        [LG_OP_MOVE_TO] = "rename",    [LG_OP_MOVE_TO + 1] = "push",
    };
    const struct anchor *anchor = anchors_find(spec, (int64_t)raw->anchor);

    set_path(target, "path", anchor ? anchor->path : "…", names, raw->flags & LG_TARGET_CUT);
    json_set_text(target, "operation", operations[raw->detail % ARRAY_SIZE(operations)]);
}

static void set_socket(json_object *target, const struct harmless *harmless,
                       const struct lg_event *raw, const struct strlist *texts)
{
    json_give_text(target, "path",
                   xasprintf("%s%s", raw->detail ? "@" : "", texts->count ? texts->items[0] : ""));
    if (texts->count > 1)
        json_set_text(target, "member", texts->items[1]);
    if (texts->count > 2 && *texts->items[2])
        json_give_text(target, "argument", redact_value(harmless, texts->items[2]));
}

static void set_target(json_object *event, const struct harmless *harmless,
                       const struct lg_event *raw, const char *text)
{
    json_object *target = json_set(event, "target", json_object_new_object());
    AUTO_STRLIST struct strlist texts = {0};
    bool is_cut = raw->flags & LG_TARGET_CUT;

    if (raw->kind == LG_KIND_ENDPOINT) {
        connect_set_target(target, raw, text);
        return;
    }
    strlist_split(&texts, text, raw->target_bytes);
    if (raw->kind == LG_KIND_BROADCAST)
        json_set_number(target, "pid", -1);
    else if (raw->target.pid)
        set_process(target, &raw->target);
    switch (raw->kind) {
    case LG_KIND_SIGNAL:
        set_path(target, "cgroup", "/", &texts, is_cut);
        /* fall through */
    case LG_KIND_BROADCAST:
        json_give_text(target, "signal", signal_name((int)raw->detail));
        break;
    case LG_KIND_EXEC:
        set_arguments(target, harmless, text, raw->target_bytes, is_cut);
        break;
    case LG_KIND_FILE:
        set_file(target, harmless->spec, raw, &texts);
        break;
    case LG_KIND_CGROUP_FILE: {
        AUTO_FREE char *mount = cgroup_path("");

        set_path(target, "path", mount, &texts, is_cut);
        json_set_text(target, "operation", "write");
        break;
    }
    case LG_KIND_ENV:
        json_set_text(target, "name", texts.count ? texts.items[0] : "");
        break;
    case LG_KIND_PIDS:
        json_set_number(target, "limit", raw->detail);
        break;
    case LG_KIND_CONNECT:
    case LG_KIND_BUS_CALL:
        set_socket(target, harmless, raw, &texts);
        break;
    case LG_KIND_CONTAINER:
        container_set_target(target, &texts);
        break;
    default: /* a newer build's */
        break;
    }
}

static void add_texts_of(struct harmless *harmless, json_object *target)
{
    json_object_object_foreach(target, key, value)
        if (word_in(key, "pid comm signal path name database address port"))
            strlist_add(&harmless->texts, json_object_get_string(value));
}

json_object *encode_kernel_event(const struct spec *spec, const struct lg_event *raw, size_t size)
{
    static const char *const actions[LG_ACTIONS] = {"denied", "audited", "waived"};
    static const char *const kinds[] = {
        [LG_KIND_SIGNAL] = "signal",       [LG_KIND_BROADCAST] = "signal",
        [LG_KIND_EXEC] = "exec",           [LG_KIND_FILE] = "file",
        [LG_KIND_CGROUP_FILE] = "file",    [LG_KIND_CONNECT] = "socket",
        [LG_KIND_BUS_CALL] = "socket",     [LG_KIND_ENV] = "env",
        [LG_KIND_PIDS] = "pids",           [LG_KIND_ENDPOINT] = "connect",
        [LG_KIND_CONTAINER] = "container",
    };
    const char *label = (const char *)(raw + 1);
    const char *arguments = label + raw->label_bytes;
    const struct spec_rule *rule = raw->rule < spec->rule_count ? &spec->rules[raw->rule] : NULL;
    json_object *event = new_event(spec, (int64_t)raw->boot_time, actions[raw->action % LG_ACTIONS],
                                   raw->kind < ARRAY_SIZE(kinds) ? kinds[raw->kind] : "unknown");

    json_set_text(event, "rule", rule ? rule->id : "");
    json_set_text(event, "because", rule ? rule->because : "");
    if (size != sizeof(*raw) + raw->label_bytes + raw->actor_bytes + raw->target_bytes)
        return event;
    if (raw->label_bytes)
        json_give_text(event, "scope", xstrndup(label, raw->label_bytes));

    AUTO_HARMLESS struct harmless harmless = harmless_for(spec, rule, (pid_t)raw->actor.pid);
    json_object *actor = json_set(event, "actor", json_object_new_object());

    strlist_add(&harmless.texts, json_get_text(event, "scope"));
    set_target(event, &harmless, raw, arguments + raw->actor_bytes);
    add_texts_of(&harmless, json_get(event, "target"));
    set_actor(actor, &harmless, raw, arguments);
    advice_fit(event, &harmless, raw);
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

json_object *encode_leftover(const struct spec *spec, const char *action, const char *object,
                             const char *name)
{
    json_object *event = new_event(spec, clock_ns(CLOCK_BOOTTIME), action, "orphan");
    json_object *target = json_set(event, "target", json_object_new_object());

    json_set_text(target, "object", object);
    json_set_text(target, "name", name);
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
    set_arguments(target, &harmless, text_string(&arguments),
                  is_cut ? LG_TARGET_BYTES : arguments.length, is_cut);
    json_set_number(target, "age_seconds", (now - start_time) / NS_PER_SECOND);
    return event;
}
