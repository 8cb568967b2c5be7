#include "subjects/work/work.h"

#include "spec/hashes.h"
#include "subjects/files/files.h"
#include "subjects/git/git.h"
#include "subjects/work/events.h"
#include "subjects/work/keepers.h"
#include "subjects/work/places.h"
#include "subjects/work/settings.h"
#include "subjects/work/store.h"
#include "sys/errand.h"
#include "sys/process.h"

char *work_directory_for(const struct spec *spec, const char *subject, bool makes)
{
    const struct strlist *trees = VALUES(spec, kept_trees);
    AUTO_STORE struct store store = store_at(TEXT_OF(spec, store));

    if (!TEXT_OF(spec, store) || store_open(&store, makes, &(struct error){0}) < 0)
        return NULL;

    AUTO_FREE char *directory = xasprintf(
        "%s/%s/%016llx", store.path, subject,
        hash_whole_name(trees->count ? trees->items[0] : spec->directory ?: ""));

    return makes && store_make_directory(directory) < 0 ? NULL : TAKE(directory);
}

/* Either rule alone protects the current checkout too. */
static void finish_policy(struct policy *policy)
{
    if ((policy->rules[LG_RULE_UNCOMMITTED].state == RULE_ON ||
         policy->rules[LG_RULE_PRECIOUS].state == RULE_ON) &&
        !VALUES(policy, no_checkout)->count)
        values_set(&policy->values, &no_checkout_setting, xstrdup("false"));
}

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    (void)policy;
    (void)error;
    if (needs_keepers(spec))
        values_set(&spec->values, &needs_ground_setting, xstrdup("true"));
    anchors_queue(spec, &work_start_place, spec->directory);
    return 0;
}

static int catch_up(void *spec, struct text *reply, struct error *error)
{
    (void)reply;
    (void)error;
    keepers_catch_up(spec);
    return 0;
}

/* While the guard still stands, so that the kernel can tell them whose the last changes were. */
static int settle(const struct spec *spec, struct leftover_count *count, struct error *error)
{
    AUTO_USER struct user member = {0};

    (void)count;
    if (!spec->member)
        return catch_up((void *)spec, NULL, error);
    /* Root must not talk to an address that a member has chosen. */
    user_by_id(spec->member, &member);
    return errand_run((struct errand){catch_up, (void *)spec, &member, .apart = true}, NULL, error);
}

/* One that was started from inside the job ends with its guard. */
static bool spares(const struct spec *spec, int pid)
{
    AUTO_FREE char *name = process_name(pid);

    (void)spec;
    return same_string(name, KEEPER_NAME);
}

const struct subject work_subject = {
    .settings = LIST_OF(setting, &rebuilt_setting, &precious_setting, &keep_setting,
                        &file_max_setting, &checkout_max_setting, &days_setting, &surveyed_setting,
                        &kept_trees_setting, &store_setting, &keeper_address_setting),
    .places = LIST_OF(place_kind, &work_start_place, &work_place, &store_place),
    .finish_policy = finish_policy,
    .survey = survey,
    .queue_places = work_queue_places,
    .start_companion = keepers_start,
    .begin = keepers_begin,
    .amended = keepers_add,
    .advise = work_advise,
    .learn = work_learn,
    .spares = spares,
    .settle = settle,
    .sum_up = keepers_sum_up,
};
