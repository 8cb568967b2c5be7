#include "guard/detach.h"

#include "guard/guard.h"
#include "kernel/other_builds.h"
#include "kernel/pins.h"
#include "kernel/record.h"
#include "spec/codec.h"
#include "sys/errand.h"
#include <string.h>

struct wish {
    const char *name;
    const char *cgroup;
};

static void offer(const struct wish *wish, const char *name, const char *cgroup,
                  struct chosen_guard *guard, struct text *reply)
{
    snprintf(guard->name, sizeof(guard->name), "%s", name);
    if ((!wish->name || same_string(wish->name, name)) &&
        (!wish->cgroup || same_string(wish->cgroup, cgroup)))
        text_add_bytes(reply, guard, sizeof(*guard));
}

static void offer_other(const struct wish *wish, json_object *record, struct text *reply)
{
    struct chosen_guard guard = {
        .slot = json_get(record, "slot") ? json_get_number(record, "slot") : UINT32_MAX,
        .log = {json_get_number(record, "log_file"), json_get_number(record, "log_offset")},
    };

    snprintf(guard.build, sizeof(guard.build), "%s", json_get_text(record, "build"));
    offer(wish, json_get_text(record, "name"), json_get_text(record, "cgroup"), &guard, reply);
}

/* Does not clear up first: a guard whose cgroup is gone still has a result to give. */
static int choose(void *wish, struct text *reply, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    AUTO_JSON json_object *others = json_object_new_array();
    int r = enforcer_open(&enforcer, false, error);

    if (r == 0)
        r = other_builds_list(&enforcer, others, error);
    json_for_each(record, others)
        offer_other(wish, record, reply);
    enforcer_for_each_guard(guard, &enforcer)
    {
        const char *name = guard.slot->ledger.name;
        struct chosen_guard chosen = {.id = guard.slot->id};
        AUTO_SPEC struct spec spec = {0};

        if (!guard_is_live(guard))
            continue;
        /* A guard whose record cannot be read must still be able to end. */
        if (record_read(guard, &spec, &(struct error){0}) == 0) {
            chosen.audit = spec.audit;
            chosen.log = (struct log_position){spec.log_file, spec.log_offset};
        }
        offer(wish, name, spec.cgroup ? spec.cgroup : "", &chosen, reply);
    }
    return r;
}

int detach_choose(const char *name, const char *cgroup, struct chosen_guard **chosen, size_t *count,
                  struct error *error)
{
    AUTO_TEXT struct text reply = {0};
    int r = errand_run((struct errand){choose, &(struct wish){name, cgroup}, .apart = true}, &reply,
                       error);

    *count = reply.length / sizeof(**chosen);
    *chosen = (void *)text_take(&reply);
    if (r < 0 || *count || (!name && !cgroup))
        return r;
    return error_set(error, ENOENT, "no guard is %s %s.\n  `liveguard-bpf status` lists them.",
                     cgroup ? "on the cgroup" : "named", cgroup ? cgroup : name);
}

static int fetch_record(void *context, struct text *reply, struct error *error)
{
    const struct chosen_guard *chosen = context;
    AUTO_ENFORCER(enforcer);
    int r = enforcer_open(&enforcer, false, error);

    return r < 0 ? r : record_read_bytes(enforcer.build, chosen->name, reply, error);
}

int detach_read_spec(const struct chosen_guard *chosen, struct spec *spec, struct error *error)
{
    AUTO_TEXT struct text record = {0};
    int r =
        errand_run((struct errand){fetch_record, (void *)chosen, .apart = true}, &record, error);

    return r < 0 ? r : spec_decode(&record, SPEC_PINNED, spec, error);
}

static int end(void *context, struct text *reply, struct error *error)
{
    const struct chosen_guard *chosen = context;
    struct guard_ending ending = {0};
    AUTO_ENFORCER(enforcer);
    int r = enforcer_open(&enforcer, false, error);
    struct guard guard = guard_find(&enforcer, chosen->name, chosen->id);

    ending.was_damaged = r == 0 && guard.slot && guard_check(guard, &ending.damage) < 0;
    if (strstr(chosen->build, PINS_ASIDE))
        ending = (struct guard_ending){.was_damaged = true, .damage = {PINS_LOST}};
    if (r == 0 && *chosen->build)
        r = other_builds_end(chosen->build, chosen->name, chosen->slot, error);
    else if (r == 0 && guard.slot)
        r = guard_end(&enforcer, guard, &ending.counters, error);
    text_add_bytes(reply, &ending, sizeof(ending));
    return r < 0 ? r : guard.slot != NULL;
}

int detach_guard(const struct chosen_guard *chosen, struct guard_ending *ending,
                 struct error *error)
{
    return errand_fetch((struct errand){end, .context = (void *)chosen}, ending, sizeof(*ending),
                        error);
}
