#include "kernel/record.h"

#include <bpf/bpf.h>
#include <glob.h>

#include "base/alloc.h"
#include "kernel/pins.h"
#include "spec/codec.h"

int record_write(struct guard guard, const struct spec *spec, struct error *error)
{
    AUTO_FREE char *path = pins_path(guard.engine->build, "guards", spec->name);
    AUTO_FREE char *staged = pins_path(guard.engine->build, "", "staged");
    AUTO_TEXT struct text bytes = {0};

    spec_encode(spec, SPEC_PINNED, &bytes);
    unlink(staged);

    AUTO_CLOSE int map =
        bpf_map_create(BPF_MAP_TYPE_ARRAY, "lg_record", sizeof(__u32), bytes.length, 1, NULL);

    if (map < 0 || bpf_map_update_elem(map, &(__u32){0}, bytes.data, BPF_ANY) < 0 ||
        bpf_obj_pin(map, staged) < 0 || rename(staged, path) < 0)
        return error_errno(error, "cannot store the record of guard %s", spec->name);
    return 0;
}

int record_read_bytes(const char *build, const char *name, struct text *bytes, struct error *error)
{
    AUTO_CLOSE int map = pins_open(build, "guards", name);
    struct bpf_map_info info = {0};

    if (map >= 0 && bpf_obj_get_info_by_fd(map, &info, &(__u32){sizeof(info)}) == 0) {
        *bytes =
            (struct text){xcalloc(info.value_size + 1, 1), info.value_size, info.value_size + 1};
        errno = EINVAL;
        if (info.type == BPF_MAP_TYPE_ARRAY &&
            bpf_map_lookup_elem(map, &(__u32){0}, bytes->data) == 0)
            return 0;
    }
    return error_errno(error, "cannot read the record of guard %s", name);
}

int record_read(struct guard guard, struct spec *spec, struct error *error)
{
    AUTO_TEXT struct text bytes = {0};
    int r = record_read_bytes(guard.engine->build, guard.slot->ledger.name, &bytes, error);

    return r < 0 ? r : spec_decode(&bytes, SPEC_PINNED, spec, error);
}

void record_remove(const char *build, const char *name)
{
    AUTO_FREE char *path = pins_path(build, "guards", name);

    unlink(path);
}

bool record_exists(const char *name)
{
    AUTO_FREE char *pattern = pins_path("*", "guards", name);
    glob_t found;
    int r = glob(pattern, GLOB_NOSORT, NULL, &found);

    globfree(&found);
    return r != GLOB_NOMATCH;
}
