#include "kernel/foreign.h"

#include <bpf/bpf.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "kernel/pins.h"
#include "kernel/record.h"

static void list_layout(const char *layout, json_object *records)
{
    AUTO_STRLIST struct strlist names = {0};

    record_list(layout, &names);
    strlist_for_each(name, &names) {
        json_object *record = record_read(layout, name);

        record = json_push(records, record ? record : json_object_new_object());
        json_set_text(record, "name", name);
        json_set_text(record, "layout", layout);
    }
}

json_object *foreign_list(void)
{
    AUTO_STRLIST struct strlist layouts = {0};
    json_object *records = json_object_new_array();

    file_list(PINS_ROOT, &layouts);
    strlist_for_each(layout, &layouts)
        if (!same_string(layout, LG_LAYOUT))
            list_layout(layout, records);
    return records;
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

int foreign_detach(json_object *record, struct error *error)
{
    const char *layout = json_get_text(record, "layout"), *name = json_get_text(record, "name");
    int r =
        json_get(record, "slot") ? switch_off(layout, json_get_number(record, "slot")) : -EINVAL;

    if (r < 0)
        return error_set(
            error, r,
            "cannot detach %s, which another build attached: %s\n  Removing %s/%s ends "
            "all of that build's guards.",
            name, strerror(-r), PINS_ROOT, layout);
    record_remove(layout, name);
    foreign_sweep();
    return 0;
}

void foreign_sweep(void)
{
    AUTO_STRLIST struct strlist layouts = {0};

    file_list(PINS_ROOT, &layouts);
    strlist_for_each(layout, &layouts) {
        AUTO_FREE char *records = pins_path(layout, "guards", "");

        /* Only an empty list of guards shows that the layout keeps to our rules, and is idle. */
        if (!same_string(layout, LG_LAYOUT) && rmdir(records) == 0)
            pins_remove(layout);
    }
}
