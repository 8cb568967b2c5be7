#include "subjects/containers/settle.h"

#include <sys/file.h>

#include "base/alloc.h"
#include "base/file.h"
#include "events/drain.h"
#include "events/encode.h"
#include "guard/guard.h"
#include "kernel/record.h"
#include "subjects/containers/leftovers.h"
#include "subjects/containers/owner.h"
#include "subjects/containers/settings.h"
#include "sys/cgroup.h"
#include "sys/errand.h"

static bool keeps(const struct spec *spec)
{
    return spec->keep_orphans || spec->audit;
}

static int settle_as_user(void *context, struct text *reply, struct error *error)
{
    const struct spec *spec = context;
    AUTO_JSON json_object *found = json_object_new_array();
    AUTO_USER struct user user = {0};

    user_by_id(spec->supervised ? spec->uid : spec->caller, &user);

    int r = user_become(&user, error);

    if (r == 0)
        r = leftovers_settle(spec, keeps(spec), found, error);
    text_add(reply, json_line(found));
    return r;
}

static json_object *encode_leftover(const struct spec *spec, const char *action, const char *object,
                                    const char *name)
{
    json_object *event = encode_news(spec, action, "orphan");

    json_set_text(json_get(event, "target"), "object", object);
    json_set_text(json_get(event, "target"), "name", name);
    return event;
}

static int log_leftovers(const struct spec *spec, json_object *found, struct leftover_count *count,
                         struct error *error)
{
    AUTO_ENFORCER(enforcer);
    int r = enforcer_open(&enforcer, false, error);
    struct guard guard = guard_find(&enforcer, spec->name, spec->id);

    if (r == 0)
        r = drain_events(&enforcer, error);
    json_for_each(leftover, found) {
        bool is_removed = json_get_bool(leftover, "removed");
        AUTO_JSON json_object *event =
            encode_leftover(spec,
                            spec->audit  ? "audited"
                            : is_removed ? "killed"
                                         : "kept",
                            json_get_text(leftover, "object"), json_get_text(leftover, "name"));

        count->found++;
        count->left += !is_removed;
        if (r == 0 && guard.slot)
            drain_add_event(guard, event);
    }
    return r;
}

int containers_settle(const struct spec *spec, struct leftover_count *count, struct error *error)
{
    AUTO_TEXT struct text reply = {0};

    if (!TEXT_OF(spec, relay))
        return 0;

    int r = errand_run((struct errand){settle_as_user, (void *)spec, .apart = true}, &reply, error);
    AUTO_JSON json_object *found = json_tokener_parse(text_string(&reply));

    return r < 0 || !json_count(found) ? r : log_leftovers(spec, found, count, error);
}

/* Settling removes the relay's record, first of all. */
static bool is_unsettled(const struct spec *spec)
{
    AUTO_FREE char *record =
        TEXT_OF(spec, relay) ? path_join(TEXT_OF(spec, relay), OWNER_RECORD) : NULL;

    return record && spec->supervised && !keeps(spec) && access(record, F_OK) == 0;
}

/* While we hold the cgroup's lock, the guard has an owner again, and nobody else ends it. */
static int settle_abandoned(void *context, struct text *reply, struct error *error)
{
    const struct spec *spec = context;
    AUTO_CLOSE int cgroup = cgroup_open_id(spec->cgroup_id);

    (void)reply;
    flock(cgroup, LOCK_EX);

    int r = is_unsettled(spec) ? containers_settle(spec, &(struct leftover_count){0}, error) : 0;

    cleanup_close(&cgroup);
    return r < 0 || is_unsettled(spec) ? r : guards_tidy(error);
}

int containers_settle_later(struct enforcer *enforcer, struct guard guard, struct error *error)
{
    AUTO_SPEC struct spec spec = {0};
    struct errand errand = {settle_abandoned, &spec, .apart = true, .outlives_us = true};

    if (record_read(guard, &spec, &(struct error){0}) < 0 || !is_unsettled(&spec))
        return 0;
    spec.cgroup_id = (int64_t)guard.slot->cgroup;

    int r = errand_start(&errand, error);

    if (r < 0)
        return r;
    *ARRAY_PUSH(enforcer->awaited, enforcer->awaited_count) = errand.answer;
    return 1;
}
