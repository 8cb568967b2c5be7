#include "subjects/services/services.h"

#include "kernel/enforcer.h"
#include "spec/anchors.h"
#include "spec/hashes.h"
#include "subjects/services/abi.h"
#include "subjects/services/events.h"
#include "subjects/services/members.h"
#include "sys/cgroup.h"

static void add_deputy_socket(struct anchoring *anchors, const char *path)
{
    AUTO_FREE char *real = anchoring_resolve(anchors, path, LG_ANCHOR_DEPUTY);

    if (real)
        anchoring_add(anchors, real, LG_ANCHOR_DEPUTY);
}

static const struct place_kind deputy_place = {"deputy", .add = add_deputy_socket};

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    (void)error;
    strlist_for_each(unit, VALUES(policy, units))
        units_add(VALUES(spec, units), unit);
    strlist_for_each(socket, VALUES(policy, deputy_sockets))
        if (*socket == '@')
            spec_add_mark(spec, LG_MARK_DEPUTY_ADDRESS, hash_whole_name(socket + 1), true);
    return 0;
}

static void queue_places(struct spec *spec)
{
    anchors_queue_each(spec, &deputy_place, VALUES(spec, deputy_sockets));
}

static int validate(const struct spec *spec, struct error *error)
{
    return units_check(VALUES(spec, units), spec->cgroup, error);
}

/* An attached cgroup may take a unit in. */
static int update(struct guard guard, const struct spec *spec, struct error *error)
{
    (void)error;
    if (VALUES(spec, units)->count)
        enforcer_slot(guard.enforcer, guard.slot->ledger.id)->flags |=
            LG_GUARD_UNITS | (spec->supervised ? 0 : LG_GUARD_SHELTERS);
    return 0;
}

static void warn(const struct spec *spec)
{
    units_warn_of_idle(VALUES(spec, units));
}

static bool spares(const struct spec *spec, int pid)
{
    AUTO_FREE char *cgroup = VALUES(spec, units)->count ? cgroup_of(pid) : NULL;

    return units_around(VALUES(spec, units), cgroup);
}

const struct subject services_subject = {
    .settings = LIST_OF(setting, &units_setting, &deputy_programs_setting, &deputy_sockets_setting,
                        &keyring_objects_setting, &keyring_requests_setting, &keyring_allow_setting,
                        &keyring_savers_setting),
    .places = LIST_OF(place_kind, &deputy_place),
    .kinds = LIST_OF(event_kind, &connection_kind, &call_kind),
    .survey = survey,
    .queue_places = queue_places,
    .add_vocabulary = members_add_vocabulary,
    .validate = validate,
    .update = update,
    .warn = warn,
    .advise = services_advise,
    .describe = services_describe,
    .spares = spares,
};
