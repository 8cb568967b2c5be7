#include "subjects/git/git.h"

#include "kernel/vocabulary.h"
#include "policy/paths.h"
#include "subjects/git/events.h"
#include "subjects/git/git_words.h"
#include "subjects/git/places.h"

static void finish_policy(struct policy *policy)
{
    policy->names_checkout = VALUES(policy, checkouts)->count;
}

static void announce_policy(const struct policy *policy)
{
    if (policy->rules[LG_RULE_CHECKOUT].state == RULE_ON && VALUES(policy, no_checkout)->count &&
        IS_SET(policy, no_checkout))
        notice("rule checkout is off for the current directory's checkout");
}

/* A policy may name any directory in a checkout, and the guard knows each by its root. */
static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    strlist_free(VALUES(spec, checkouts));
    strlist_for_each(path, VALUES(policy, checkouts)) {
        AUTO_FREE char *root = NULL;
        int r = policy_checkout_root(path, &root, error);

        if (r < 0 || !root)
            return r < 0 ? r : error_set(error, ENOENT, "%s is not in a git checkout", path);
        strlist_add_once(VALUES(spec, checkouts), root);
        if (!spec->supervised)
            checkout_adopt(spec, root);
    }
    /* With the rule off, git may do more, not less. */
    if (policy->rules[LG_RULE_IRREVERSIBLE].state != RULE_UNUSED)
        spec_add_mark(spec, LG_MARK_GIT_UNDO, 0, true);
    anchors_queue(spec, &checkout_start_place, spec->directory);
    return 0;
}

static void queue_places(struct spec *spec)
{
    anchors_queue_each(spec, &own_checkout_place, &spec->own_checkouts);
    anchors_queue_each(spec, &checkout_place, VALUES(spec, checkouts));
}

static void add_vocabulary(struct marks *marks)
{
    size_t count;
    AUTO_FREE struct git_word *words = git_words_compile(&count);

    array_for_each(word, words, count)
        *ARRAY_PUSH(marks->items, marks->count) =
            (struct mark){{0, LG_MARK_GIT_WORD, word->hash}, word->meaning};
}

const struct subject git_subject = {
    .settings = LIST_OF(setting, &no_checkout_setting, &checkouts_setting, &git_writable_setting,
                        &git_programs_setting),
    .places = LIST_OF(place_kind, &checkout_start_place, &own_checkout_place, &checkout_place),
    .finish_policy = finish_policy,
    .announce_policy = announce_policy,
    .survey = survey,
    .queue_places = queue_places,
    .add_vocabulary = add_vocabulary,
    .advise = git_advise,
};
