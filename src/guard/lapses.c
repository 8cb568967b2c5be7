#include "guard/lapses.h"

#include <string.h>

#include "base/alloc.h"
#include "sys/errand.h"
#include "sys/mounts.h"

#define PATIENCE_MS 2000

struct search {
    const struct spec *spec;
    char *lapses;
};

static int look(void *context, struct text *reply, struct error *error)
{
    const struct search *search = context;
    char *lapse = search->lapses;
    AUTO_MOUNTS struct mounts mounts = {0};
    int r = mounts_read(&mounts, error);

    for_each_setting(setting) strlist_for_each(path, values_of(&search->spec->values, setting))
    {
        if (!setting->still_holds)
            break;

        int holds = r == 0 && *lapse == LAPSE_UNKNOWN
                        ? setting->still_holds(search->spec, &mounts, path, error)
                        : -1;

        if (holds >= 0)
            *lapse = holds ? LAPSE_NONE : LAPSE_FOUND;
        lapse++;
    }
    text_add(reply, search->lapses);
    return r;
}

static size_t count_paths(const struct spec *spec)
{
    size_t count = 0;

    for_each_setting(setting) count +=
        setting->still_holds ? values_of(&spec->values, setting)->count : 0;
    return count;
}

static bool look_as(const struct user *user, struct search *search)
{
    AUTO_TEXT struct text reply = {0};
    struct errand errand = {look, search, user, .apart = true, .patience_ms = PATIENCE_MS};

    if (errand_run(errand, &reply, &(struct error){0}) < 0)
        return false;
    memcpy(search->lapses, reply.data, reply.length);
    return true;
}

char *lapses_find(const struct spec *spec, bool for_root)
{
    size_t count = count_paths(spec);
    struct search search = {spec, memset(xcalloc(count + 1, 1), LAPSE_UNKNOWN, count)};
    AUTO_USER struct user owner = {0};

    if (count && (!for_root || look_as(NULL, &search)) && strchr(search.lapses, LAPSE_UNKNOWN) &&
        spec->caller > 0) {
        user_by_id(spec->caller, &owner);
        look_as(&owner, &search);
    }
    return search.lapses;
}
