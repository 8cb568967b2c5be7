#include "spec/migrate.h"

#include "spec/codec.h"

/* What version 1 did not have, or left out where it did not apply. */
#define ADDED                                                                                      \
    "{\"version\":2,\"name_made_up\":false,\"caller\":-1,\"builtin_rules\":11,"                    \
    "\"own_checkouts\":[],\"orphan_grace_ms\":200,\"cgroup_id\":0,\"places\":[],"                  \
    "\"containers_allow\":[],\"engine\":null,\"relay\":null,\"policy_files\":[],"                  \
    "\"write_allow\":[],\"connect_allow\":[],\"databases_allow\":[],\"offline\":false,"            \
    "\"ground\":[],\"surveyed\":[],\"keep_temp\":false,\"oom_victim\":false,\"memory_max\":0}"
#define OF_RUN_ALONE "{\"keep_orphans\":false,\"uid\":-1,\"gid\":-1,\"job\":0,\"supervisor\":0}"

static void fill_in(json_object *record, const char *defaults)
{
    AUTO_JSON json_object *json = json_tokener_parse(defaults);

    json_object_object_foreach(json, key, value)
        if (!json_get(record, key))
            json_set(record, key, json_object_get(value));
}

void migrate_version_1(json_object *record)
{
    json_object *anchors = json_get(record, "anchors");

    fill_in(record, ADDED);
    if (!json_get_bool(record, "supervised"))
        fill_in(record, OF_RUN_ALONE);
    json_for_each(rule, json_get(record, "rules"))
        if (json_object_is_type(rule, json_type_object))
            json_set_number(rule, "state",
                            json_get_bool(rule, "on")             ? RULE_ON
                            : json_get_bool(rule, "switched_off") ? RULE_OFF
                                                                  : RULE_UNUSED);
    if (!json_object_is_type(anchors, json_type_object) ||
        !json_object_is_type(json_get(record, "places"), json_type_array))
        return;
    json_object_object_foreach(anchors, hash, path) {
        json_object *place = json_push(json_get(record, "places"), json_object_new_object());

        fill_in(place, "{\"slot\":0,\"flags\":0}");
        json_set_number(place, "hash", (int64_t)strtoull(hash, NULL, 16));
        json_set(place, "path", json_object_get(path));
    }
}
