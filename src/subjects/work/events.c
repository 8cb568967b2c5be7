#include "subjects/work/events.h"

#include "events/allowance.h"
#include "subjects/files/files.h"
#include "subjects/work/abi.h"
#include "subjects/work/protocol.h"
#include "subjects/work/settings.h"

#define READ_ONLY "this is read-only, since git does not have it and no copy could be kept: "
#define IF_REBUILT ". If a tool makes it anew, name it in protect.rebuilt"

static const char *advice_on_hold(unsigned reason)
{
    static const char *const advice[LG_HOLD_REASONS + 1] = {
        [LG_HOLD_TOO_BIG] = READ_ONLY "a file is larger than copies.file-max" IF_REBUILT,
        [LG_HOLD_NO_ROOM] = READ_ONLY
        "the checkout holds more than copies.checkout-max, or too many files" IF_REBUILT,
        [LG_HOLD_DISK_FULL] = READ_ONLY "the disk for the copies is full. Make room on it",
        [LG_HOLD_NO_STORE] = READ_ONLY
        "the directory for the copies cannot be written. Point XDG_STATE_HOME at one that can",
        [LG_HOLD_UNREADABLE] = READ_ONLY "it could not be read" IF_REBUILT,
        [LG_HOLD_UNSTEADY] = READ_ONLY "something outside the job keeps writing to it. Stop that",
    };

    return advice[reason & LG_HOLD_REASONS] ?: builtin_rules[LG_RULE_PRECIOUS].because;
}

static void tell_way_back(const struct denial *denial)
{
    AUTO_FREE char *path = shell_word(json_get_text(denial->target, "path"));

    json_object_object_del(denial->event, "rule");
    json_give_text(denial->event, "because",
                   xasprintf("That held someone's work, of which a copy is kept. To bring it back: "
                             "liveguard-bpf restore %s",
                             path));
    if (keeps_jobs_work(denial->spec))
        json_set_bool(denial->event, "at_once", true);
}

void work_advise(const struct denial *denial)
{
    const struct lg_event *raw = denial->raw;

    if (raw->rule != LG_RULE_UNCOMMITTED && raw->rule != LG_RULE_PRECIOUS)
        return;

    AUTO_FREE char *spelt =
        ground_spelling(json_get_text(denial->target, "path"), denial->spec->home);

    if (raw->action == LG_NOTED)
        tell_way_back(denial);
    else
        allowance_offer_opening(denial->event,
                                raw->rule == LG_RULE_PRECIOUS
                                    ? advice_on_hold(raw->detail >> LG_REASON_SHIFT)
                                    : builtin_rules[raw->rule].because,
                                "write.allow", spelt, "that path, for the loss of any work in it");
}

bool work_learn(struct lessons *lessons, json_object *event, const char *who)
{
    bool loses_work =
        json_get(event, "allow") && word_in(json_get_text(event, "rule"), "uncommitted precious");

    if (loses_work)
        lessons_add_offer(lessons, event, who,
                          same_string(json_get_text(event, "rule"), "precious")
                              ? "it changes what git does not have"
                              : "it loses uncommitted work");
    return loses_work;
}

static void add_change(json_object *changes, const char *how, const char *path,
                       const char *way_back)
{
    json_object *change = json_push(changes, json_object_new_object());

    json_set_text(change, "how", how);
    json_set_text(change, "path", path);
    json_set_text(change, "way_back", way_back);
}

void work_word_changes(const struct strlist *lines, json_object *changes)
{
    strlist_for_each(line, lines) {
        const char *how = *line == REPLY_DELETED   ? "deleted"
                          : *line == REPLY_EMPTIED ? "emptied"
                          : *line == REPLY_CHANGED ? "changed"
                                                   : NULL;

        if (how)
            add_change(
                changes, how, line + 1,
                "Copies are kept. `liveguard-bpf restore` in the checkout brings them back.");
    }
}
