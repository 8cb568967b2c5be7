#include "kernel/other_builds.h"

#include <bpf/bpf.h>
#include <string.h>

#include "kernel/pins.h"
#include "kernel/record.h"

/* One whose record cannot be read is listed all the same, and ending it says what to do. */
static json_object *read_record(const char *build, const char *name)
{
    AUTO_TEXT struct text bytes = {0};
    AUTO_JSON json_object *read =
        pins_fetch(build, "guards", name, &bytes) == 0 ? json_tokener_parse(bytes.data) : NULL;
    json_object *record =
        json_object_is_type(read, json_type_object) ? TAKE(read) : json_object_new_object();

    json_set_text(record, "name", name);
    json_set_text(record, "build", build);
    json_set_bool(record, "damaged", strstr(build, PINS_ASIDE));
    return record;
}

int other_builds_list(const struct enforcer *enforcer, json_object *records, struct error *error)
{
    AUTO_STRLIST struct strlist builds = {0};
    int r = pins_list("", "", &builds, error);

    strlist_for_each(build, &builds) {
        AUTO_STRLIST struct strlist names = {0};

        if (r == 0 && !same_string(build, enforcer->build))
            r = pins_list(build, "guards", &names, error);
        strlist_for_each(name, &names)
            json_push(records, read_record(build, name));
    }
    return r;
}

static int switch_off(const char *build, __u32 slot)
{
    AUTO_CLOSE int map = pins_open(build, "maps", "guards");
    struct bpf_map_info info = {0};

    if (map < 0 || bpf_obj_get_info_by_fd(map, &info, &(__u32){sizeof(info)}) < 0)
        return -errno;

    AUTO_FREE char *value = xcalloc(info.value_size + sizeof(__u32), 1);

    if (bpf_map_lookup_elem(map, &slot, value) < 0)
        return -errno;
    memset(value, 0, sizeof(__u32));
    return bpf_map_update_elem(map, &slot, value, BPF_EXIST);
}

int other_builds_end(const char *build, const char *name, __u32 slot, struct error *error)
{
    int r = switch_off(build, slot);

    if (r < 0)
        return error_set(
            error, r,
            "cannot detach %s, which another build attached: %s\n  Removing %s/%s ends "
            "all of that build's guards.",
            name, strerror(-r), PINS_ROOT, build);
    record_remove(build, name);
    return 0;
}
