#include "guard/lapses.h"

#include <string.h>

#include "base/alloc.h"
#include "spec/anchors.h"
#include "sys/errand.h"

#define PATIENCE_MS 2000

struct search {
    const struct spec *spec;
    char *lapses;
};

static int look(void *context, struct text *reply, struct error *error)
{
    const struct search *search = context;
    const struct strlist *checkouts = &search->spec->checkouts, *paths = &search->spec->paths;
    AUTO_MOUNTS struct mounts mounts = {0};
    int r = mounts_read(&mounts, error);

    for (size_t i = 0; r == 0 && search->lapses[i]; i++) {
        if (search->lapses[i] != LAPSE_UNKNOWN)
            continue;

        bool is_checkout = i < checkouts->count;
        const char *path = is_checkout ? checkouts->items[i] : paths->items[i - checkouts->count];
        int holds = anchors_still_hold(search->spec, &mounts, path, is_checkout, error);

        if (holds >= 0)
            search->lapses[i] = holds ? LAPSE_NONE : LAPSE_FOUND;
    }
    text_add(reply, search->lapses);
    return r;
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

char *lapses_find(const struct spec *spec)
{
    size_t count = spec->checkouts.count + spec->paths.count;
    struct search search = {spec, memset(xcalloc(count + 1, 1), LAPSE_UNKNOWN, count)};
    AUTO_USER struct user owner = {0};

    if (count && look_as(NULL, &search) && strchr(search.lapses, LAPSE_UNKNOWN) &&
        spec->caller > 0) {
        user_by_id(spec->caller, &owner);
        look_as(&owner, &search);
    }
    return search.lapses;
}
