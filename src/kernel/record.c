#include "kernel/record.h"

#include <bpf/bpf.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "kernel/pins.h"

#define STAGED PINS_OURS "/staged"

int record_write(const char *name, json_object *record, struct error *error)
{
    const char *text = json_line(record);
    AUTO_FREE char *path = pins_path(LG_LAYOUT, "guards", name);
    AUTO_CLOSE int map =
        bpf_map_create(BPF_MAP_TYPE_ARRAY, "lg_record", sizeof(__u32), strlen(text) + 1, 1, NULL);

    unlink(STAGED);
    if (map < 0 || bpf_map_update_elem(map, &(__u32){0}, text, BPF_ANY) < 0 ||
        bpf_obj_pin(map, STAGED) < 0 || rename(STAGED, path) < 0)
        return error_errno(error, "cannot store the record of guard %s", name);
    return 0;
}

json_object *record_read(const char *layout, const char *name)
{
    AUTO_CLOSE int map = pins_open(layout, "guards", name);
    struct bpf_map_info info = {0};

    if (map < 0 || bpf_obj_get_info_by_fd(map, &info, &(__u32){sizeof(info)}) < 0 ||
        info.type != BPF_MAP_TYPE_ARRAY)
        return NULL;

    AUTO_FREE char *text = xcalloc(info.value_size + 1, 1);

    return bpf_map_lookup_elem(map, &(__u32){0}, text) < 0 ? NULL : json_tokener_parse(text);
}

bool record_exists(const char *layout, const char *name)
{
    AUTO_FREE char *path = pins_path(layout, "guards", name);

    return access(path, F_OK) == 0;
}

void record_remove(const char *layout, const char *name)
{
    AUTO_FREE char *path = pins_path(layout, "guards", name);

    unlink(path);
}

void record_list(const char *layout, struct strlist *names)
{
    AUTO_FREE char *path = pins_path(layout, "guards", "");

    file_list(path, names);
}
