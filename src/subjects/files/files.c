#include "subjects/files/files.h"

#include "spec/anchors.h"
#include "subjects/files/events.h"
#include "subjects/files/footing.h"
#include "subjects/files/lessons.h"
#include "subjects/files/protected.h"
#include "sys/own_files.h"
#include "sys/temp.h"

static const struct place_kind start_place = {"start", .add = ground_at_start};
static const struct place_kind path_place = {"path", .add = protected_add};
static const struct place_kind policy_place = {"policy", .add = footing_add_policy};
static const struct place_kind policy_names_place = {"policy-names",
                                                     .add = footing_add_policy_names};
/* Root may yet have to mount the file system of the pins. */
static const struct place_kind own_place = {"own", footing_add_own, .needs_root = true};
static const struct place_kind ground_place = {"ground", .add = ground_add_tree};
static const struct place_kind allowed_place = {"allowed", ground_add_entry,
                                                .purpose = "allow writing to"};
static const struct place_kind home_place = {"home", .add = ground_end_at_home};
static const struct place_kind landmarks_place = {"landmarks", .add = ground_add_landmarks};

/* A policy file is protected, so it needs the rule. */
static void finish_policy(struct policy *policy)
{
    if (policy->files.count && policy->rules[LG_RULE_PATH].state == RULE_UNUSED)
        policy->rules[LG_RULE_PATH].state = RULE_ON;
}

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    (void)error;
    strlist_add_all(VALUES(spec, policy_files), &policy->files);
    anchors_queue(spec, &start_place, spec->directory);
    /* An audit changes nothing for the job. */
    if (spec->supervised && !spec->audit && same_string(TEXT_OF(policy, temp), "private")) {
        spec->temp = temp_choose();
        strlist_add(VALUES(spec, write_allow), spec->temp);
    }
    return 0;
}

static void queue_places(struct spec *spec)
{
    bool protects = spec_rule_on(spec, LG_RULE_PATH), fences = ground_is_needed(spec);

    if (protects) {
        anchors_queue_each(spec, &path_place, VALUES(spec, paths));
        anchors_queue_each(spec, &policy_place, VALUES(spec, policy_files));
        anchors_queue(spec, &policy_names_place, spec->directory);
    }
    if (protects || fences) {
        anchors_queue(spec, &own_place, PINS_ROOT);
        anchors_queue(spec, &own_place, LOG_DIRECTORY);
    }
    if (fences) {
        anchors_queue_each(spec, &ground_place, VALUES(spec, ground));
        anchors_queue_each(spec, &allowed_place, VALUES(spec, write_allow));
        anchors_queue(spec, &home_place, spec->home);
        ground_add_names(spec);
    }
    if (fences || spec_rule_on(spec, LG_RULE_LIVE_SOCKET))
        anchors_queue(spec, &landmarks_place, "/");
}

static int launch(const struct spec *spec, struct error *error)
{
    return spec->temp && setenv("TMPDIR", spec->temp, true) < 0
               ? error_errno(error, "cannot set TMPDIR")
               : 0;
}

const struct subject files_subject = {
    .settings = LIST_OF(setting, &paths_setting, &write_allow_setting, &temp_setting,
                        &ground_setting, &policy_files_setting, &needs_ground_setting),
    .places = LIST_OF(place_kind, &start_place, &path_place, &policy_place, &policy_names_place,
                      &own_place, &ground_place, &allowed_place, &home_place, &landmarks_place),
    .kinds = LIST_OF(event_kind, &file_kind),
    .finish_policy = finish_policy,
    .survey = survey,
    .queue_places = queue_places,
    .launch = launch,
    .advise = files_advise,
    .describe = files_describe,
    .learn = files_learn,
    .finish_lessons = files_finish_lessons,
};
