#include "kernel/foreign.h"

#include <bpf/bpf.h>
#include <string.h>

#include "base/alloc.h"
#include "kernel/pins.h"
#include "kernel/record.h"

static int list_layout(const char *layout, json_object *records, struct error *error)
{
    AUTO_STRLIST struct strlist names = {0};
    int r = pins_list(layout, "guards", &names, error);

    strlist_for_each(name, &names) {
        AUTO_TEXT struct text bytes = {0};
        json_object *record = NULL;

        /* It is listed all the same, and detaching it says what to do. */
        if (record_read_bytes(layout, name, &bytes, error) == 0)
            record = json_tokener_parse(bytes.data);
        if (!json_object_is_type(record, json_type_object)) {
            json_object_put(record);
            record = json_object_new_object();
        }
        json_set_text(record, "name", name);
        json_set_text(record, "layout", layout);
        json_push(records, record);
    }
    return r;
}

int foreign_list(json_object *records, struct error *error)
{
    AUTO_STRLIST struct strlist layouts = {0};
    int r = pins_list("", "", &layouts, error);

    strlist_for_each(layout, &layouts)
        if (r == 0 && !pins_of_our_layout(layout))
            r = list_layout(layout, records, error);
    return r;
}

static int switch_off(const char *layout, __u32 slot)
{
    AUTO_CLOSE int map = pins_open(layout, "maps", "guards");
    struct bpf_map_info info = {0};

    if (map < 0 || bpf_obj_get_info_by_fd(map, &info, &(__u32){sizeof(info)}) < 0)
        return -errno;

    AUTO_FREE char *value = xcalloc(info.value_size + sizeof(__u32), 1);

    if (bpf_map_lookup_elem(map, &slot, value) < 0)
        return -errno;
    memset(value, 0, sizeof(__u32));
    return bpf_map_update_elem(map, &slot, value, BPF_EXIST);
}

int foreign_detach(const char *layout, const char *name, __u32 slot, struct error *error)
{
    int r = switch_off(layout, slot);

    if (r < 0)
        return error_set(
            error, r,
            "cannot detach %s, which another build attached: %s\n  Removing %s/%s ends "
            "all of that build's guards.",
            name, strerror(-r), PINS_ROOT, layout);
    record_remove(layout, name);
    return foreign_sweep(error);
}

int foreign_sweep(struct error *error)
{
    AUTO_STRLIST struct strlist layouts = {0};
    int r = pins_list("", "", &layouts, error);

    strlist_for_each(layout, &layouts) {
        AUTO_FREE char *records = pins_path(layout, "guards", "");

        /* Only an empty list of guards shows that the layout keeps to our rules, and is idle. */
        if (!pins_of_our_layout(layout) && rmdir(records) == 0)
            pins_remove(layout);
    }
    return r;
}
