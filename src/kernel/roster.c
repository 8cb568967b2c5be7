#include "kernel/roster.h"

#include <string.h>

#include "base/file.h"
#include "kernel/pins.h"

#define ROSTER "roster"

/* Each as KIND/NAME. */
static int list_pins(const char *build, struct strlist *pins, struct error *error)
{
    static const char *const kinds[] = {"links", "maps", "programs"};
    int r = 0;

    for (size_t i = 0; r == 0 && i < ARRAY_SIZE(kinds); i++) {
        AUTO_STRLIST struct strlist names = {0};

        r = pins_list(build, kinds[i], &names, error);
        strlist_for_each(name, &names)
            strlist_push(pins, path_join(kinds[i], name));
    }
    return r;
}

static int read_roster(const char *build, struct text *bytes, struct strlist *pins,
                       struct error *error)
{
    int r = pins_fetch(build, "", ROSTER, bytes);

    if (r < 0)
        return error_set(error, r == -ENOENT ? ENODATA : r, "cannot read %s/%s/" ROSTER ": %s",
                         PINS_ROOT, build, strerror(-r));
    strlist_split(pins, bytes->data, bytes->length);
    return 0;
}

int roster_update(const char *build, struct error *error)
{
    AUTO_STRLIST struct strlist listed = {0};
    AUTO_STRLIST struct strlist present = {0};
    AUTO_TEXT struct text bytes = {0};
    int r = read_roster(build, &bytes, &listed, error);
    size_t before = bytes.length;

    if (r == 0 || r == -ENODATA)
        r = list_pins(build, &present, error);
    strlist_for_each(pin, &present)
        if (!strlist_has(&listed, pin))
            text_add_bytes(&bytes, pin, strlen(pin) + 1);
    if (r < 0 || bytes.length == before)
        return r;
    r = pins_store(build, "", ROSTER, &bytes);
    return r < 0 ? error_set(error, r, "cannot store the list of pins: %s", strerror(-r)) : 0;
}

int roster_renew(const char *build, struct error *error)
{
    AUTO_FREE char *path = pins_path(build, "", ROSTER);

    unlink(path);
    return roster_update(build, error);
}

int roster_check(const char *build, struct error *error)
{
    AUTO_STRLIST struct strlist listed = {0};
    AUTO_STRLIST struct strlist present = {0};
    AUTO_TEXT struct text bytes = {0};
    int r = read_roster(build, &bytes, &listed, error);

    if (r == 0)
        r = list_pins(build, &present, error);
    strlist_for_each(pin, &listed)
        if (r == 0 && !strlist_has(&present, pin))
            r = error_set(error, ENOENT, "%s/%s/%s was removed", PINS_ROOT, build, pin);
    return r;
}
