#include "events/denial.h"

void event_set_arguments(json_object *object, const struct harmless *harmless, const char *bytes,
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

json_object *event_set_process(json_object *object, const struct lg_process *process)
{
    json_set_number(object, "pid", process->pid);
    json_give_text(object, "comm", xstrndup(process->comm, sizeof(process->comm)));
    return object;
}

void denial_set_process(const struct denial *denial)
{
    if (denial->raw->target.pid)
        event_set_process(denial->target, &denial->raw->target);
}

void denial_set_path(const struct denial *denial, const char *key, const char *base)
{
    const struct strlist *names = &denial->texts;
    bool is_cut = denial->raw->flags & LG_TARGET_CUT;
    AUTO_TEXT struct text path = {0};

    text_add(&path, same_string(base, "/") && names->count ? "" : base);
    for (size_t i = names->count; i > 0; i--)
        text_addf(&path, "/%s", is_cut && i == names->count ? "…" : names->items[i - 1]);
    json_set_text(denial->target, key, text_string(&path));
}

void denial_advise(const struct denial *denial, const char *advice)
{
    json_set_text(denial->event, "because", advice);
}
