#include "kernel/record.h"

#include <glob.h>
#include <string.h>

#include "base/alloc.h"
#include "kernel/pins.h"
#include "spec/codec.h"

int record_write(struct guard guard, const struct spec *spec, struct error *error)
{
    AUTO_TEXT struct text bytes = {0};

    spec_encode(spec, SPEC_PINNED, &bytes);

    int r = pins_store(guard.enforcer->build, "guards", spec->name, &bytes);

    if (r < 0)
        return error_set(error, r, "cannot store the record of guard %s: %s", spec->name,
                         strerror(-r));
    return 0;
}

int record_read_bytes(const char *build, const char *name, struct text *bytes, struct error *error)
{
    int r = pins_fetch(build, "guards", name, bytes);

    if (r < 0)
        return error_set(error, r, "cannot read the record of guard %s: %s", name, strerror(-r));
    return 0;
}

int record_read(struct guard guard, struct spec *spec, struct error *error)
{
    AUTO_TEXT struct text bytes = {0};
    int r = record_read_bytes(guard.enforcer->build, guard.slot->ledger.name, &bytes, error);

    return r < 0 ? r : spec_decode(&bytes, SPEC_PINNED, spec, error);
}

int record_check(const char *build, const char *name, struct error *error)
{
    AUTO_FREE char *path = pins_path(build, "guards", name);

    return access(path, F_OK) < 0 ? error_set(error, errno, "%s was removed or unmounted", path)
                                  : 0;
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
