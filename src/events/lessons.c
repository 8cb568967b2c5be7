#include "events/lessons.h"

#include <string.h>

#include "base/alloc.h"
#include "policy/policy.h"

#define WHO_BYTES 100
void lessons_free(struct lessons *lessons)
{
    array_for_each(lesson, lessons->items, lessons->count) {
        free(lesson->key);
        free(lesson->value);
        free(lesson->who);
    }
    free(lessons->items);
    json_cleanup(&lessons->numbers);
    json_cleanup(&lessons->notes);
}

/* The program that was to be signalled or talked to, or "". */
static const char *program_of(json_object *target)
{
    json_object *listener = json_get(target, "listener");

    return listener ? json_get_text(listener, "program") : json_get_text(target, "comm");
}

static char *who_needed(json_object *event)
{
    json_object *target = json_get(event, "target");
    const char *scope = json_get_text(event, "scope"), *server = program_of(target);
    AUTO_FREE char *words = xasprintf("%s%s%s%s%s", json_get_text(json_get(event, "actor"), "comm"),
                                      *server ? " to " : "", server, *scope ? " in " : "", scope);

    return printablef("%.*s", WHO_BYTES, words);
}

static json_object *made_if_absent(json_object **object)
{
    return *object = *object ?: must_exist(json_object_new_object());
}

void lessons_add(struct lessons *lessons, const char *key, const char *value, const char *who,
                 const char *doubt)
{
    AUTO_FREE char *name = xasprintf("%s %s", key, value);
    size_t number = json_get_number(lessons->numbers, name);

    if (number) {
        lessons->items[number - 1].doubt = lessons->items[number - 1].doubt ?: doubt;
        return;
    }
    *ARRAY_PUSH(lessons->items, lessons->count) =
        (struct lesson){xstrdup(key), xstrdup(value), xstrdup(who), doubt};
    json_set_number(made_if_absent(&lessons->numbers), name, (int64_t)lessons->count);
}

json_object *lessons_notes(struct lessons *lessons, const char *topic)
{
    return json_get(lessons->notes, topic)
               ?: json_set(made_if_absent(&lessons->notes), topic, json_object_new_object());
}

void lessons_add_offer(struct lessons *lessons, json_object *event, const char *who,
                       const char *doubt)
{
    json_object *allow = json_get(event, "allow");

    lessons_add(lessons, json_get_text(allow, "key"), json_get_text(allow, "value"), who, doubt);
}

static void add_refusal(struct lessons *lessons, json_object *event, const char *rule)
{
    json_object *allow = json_get(event, "allow");
    const struct setting *offered = setting_find(json_get_text(allow, "key"));
    AUTO_FREE char *who = who_needed(event);

    for (size_t i = 0; i < LG_BUILTIN_RULES; i++)
        if (same_string(rule, builtin_rules[i].id) && !builtin_rules[i].waivable) {
            lessons_add(lessons, "allow", rule, who, "no policy allows this, so mend the test");
            return;
        }
    lessons->needs_strict |= allow != NULL;
    if (SUBJECTS_ASK(learn, lessons, event, who))
        return;
    if (offered)
        lessons_add_offer(lessons, event, who, offered->doubt);
    else
        lessons_add(lessons, "allow", rule, who, setting_find("allow")->doubt);
}

bool lessons_add_event(struct lessons *lessons, json_object *event)
{
    const char *action = json_get_text(event, "action"), *rule = json_get_text(event, "rule");

    if (same_string(json_get_text(event, "kind"), "lost"))
        lessons->lost += json_get_number(event, "count");
    if (*rule && word_in(action, "denied audited"))
        add_refusal(lessons, event, rule);
    return json_get(event, "kind") && (!*rule || *action);
}

void lessons_finish(struct lessons *lessons)
{
    SUBJECTS_TELL(finish_lessons, lessons);
}
