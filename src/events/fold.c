#include "events/fold.h"

#include "base/alloc.h"
#include "events/describe.h"
#include "events/filter.h"

/* After such a pause, the same process is about something else. */
#define PAUSE_MS 3000

/* Git does parts of a command in further gits. */
static int64_t acting_pid(json_object *actor)
{
    json_object *process = actor;

    json_for_each(parent, json_get(actor, "ancestors")) {
        if (!starts_with(json_get_text(process, "comm"), "git") ||
            !starts_with(json_get_text(parent, "comm"), "git"))
            break;
        process = parent;
    }
    return json_get_number(process, "pid");
}

/* NULL for a kind of which each event is an act of its own. */
static char *key_of(json_object *event)
{
    if (!word_in(json_get_text(event, "kind"), "file exec"))
        return NULL;
    return xasprintf("%lld %s %s %s %s %s", (long long)acting_pid(json_get(event, "actor")),
                     json_get_text(event, "guard"), json_get_text(event, "action"),
                     json_get_text(event, "rule"), json_get_text(event, "scope"),
                     json_get_text(json_get(event, "target"), "argv"));
}

static void forget(struct fold_act *act)
{
    free(act->key);
    free(act->prefix);
    json_object_put(act->last);
}

void fold_print(struct fold *fold, const char *prefix, json_object *event)
{
    AUTO_FREE char *key = key_of(event);

    for (struct fold_act *act = fold->acts; key && act < fold->acts + FOLD_ACTS; act++)
        if (act->key && same_string(act->key, key) &&
            event_time(event) - event_time(act->last) <= PAUSE_MS) {
            json_object_put(act->last);
            act->last = json_object_get(event);
            act->unshown++;
            return;
        }
    fold_flush(fold);
    describe_print(fold->out, prefix, event);
    if (!key)
        return;

    struct fold_act *act = &fold->acts[fold->next++ % FOLD_ACTS];

    forget(act);
    *act = (struct fold_act){TAKE(key), xstrdup(prefix), json_object_get(event), 0};
}

void fold_flush(struct fold *fold)
{
    for (struct fold_act *act = fold->acts; act < fold->acts + FOLD_ACTS; act++) {
        AUTO_TEXT struct text last = {0};

        if (!act->unshown)
            continue;
        describe_target(&last, act->last);
        fprintf(fold->out, "%sand %lld more by %lld, ending with%s\n", act->prefix,
                (long long)act->unshown, (long long)acting_pid(json_get(act->last, "actor")),
                text_string(&last));
        act->unshown = 0;
    }
}

void fold_free(struct fold *fold)
{
    for (size_t i = 0; i < FOLD_ACTS; i++)
        forget(&fold->acts[i]);
}
