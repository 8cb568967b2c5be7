#include "subjects/work/holds.h"

#include "subjects/work/kernel.h"

/* All guards share one table of marks. Past these, a file's whole directory is held instead. */
#define HOLDS_OF_FILES 2000
#define HOLDS_OF_DIRECTORIES 4000

static bool send_hold(const struct ledger *ledger, const struct item *item)
{
    return !ledger->guard || kernel_ask(ledger->guard, LG_KEEPER_HOLD, item->place, item->hold);
}

static bool change_hold(struct ledger *ledger, struct item *item, unsigned hold)
{
    if (hold == item->hold)
        return true;
    ledger->holds += !!hold - !!item->hold;
    item->hold = hold;
    return send_hold(ledger, item);
}

static bool is_in_held_tree(struct ledger *ledger, const struct item *item)
{
    while ((item = ledger_parent(ledger, item)))
        if (item->hold & LG_HOLD_TREE)
            return true;
    return false;
}

void holds_set(struct ledger *ledger, struct item *item, unsigned hold)
{
    struct item *root = ledger_get(ledger, ledger->head.root);
    unsigned reason = hold & LG_HOLD_REASONS;

    if (hold && !item->hold && ledger->holds >= HOLDS_OF_FILES) {
        if (is_in_held_tree(ledger, item))
            return;
        if (ledger->holds >= HOLDS_OF_DIRECTORIES)
            item = root;
        else if (!(hold & LG_HOLD_TREE))
            item = ledger_parent(ledger, item);
        hold |= LG_HOLD_TREE;
    }
    if (hold && item_is_history(item))
        hold |= LG_HOLD_HISTORY;

    bool is_sent = change_hold(ledger, item, hold);

    while (hold && (item = ledger_parent(ledger, item)) && !item->hold)
        is_sent &= change_hold(ledger, item, reason | LG_HOLD_ABOVE);
    /* The root's mark is there from the first hold on, so changing it needs no room. */
    if (!is_sent && hold)
        change_hold(ledger, root, reason | LG_HOLD_TREE);
}

static void send_kept(const struct ledger *ledger, const struct item *item)
{
    kernel_ask(ledger->guard, LG_KEEPER_KEEP, item->place, item->kept);
}

void holds_mark_kept(struct ledger *ledger, struct item *item)
{
    item->kept = LG_KEPT_FILE;
    send_kept(ledger, item);
    while ((item = ledger_parent(ledger, item)) && !item->kept) {
        item->kept = LG_KEPT_BELOW;
        send_kept(ledger, item);
    }
}

int holds_send_all(struct ledger *ledger, struct error *error)
{
    ledger_for_each(item, ledger)
    {
        if (item->kept)
            send_kept(ledger, item);
        if (item->hold && !send_hold(ledger, item))
            return error_set(
                error, E2BIG,
                "cannot make %s read-only: all guards together can hold at most %d protected names",
                item->path, LG_MARKS_MAX);
    }
    return 0;
}
