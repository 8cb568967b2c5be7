/* The D-Bus reader takes any bytes, and tells the truth about a call that is made from them. */
#include <fnmatch.h>

#include "base/alloc.h"
#include "unit/bus_harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_protected(const char *name)
{
    static const char *const globs[] = {BUS_PROTECTED_UNITS};

    for (size_t i = 0; i < ARRAY_SIZE(globs); i++)
        if (fnmatch(globs[i], basename(name), 0) == 0)
            return true;
    return false;
}

static void check(const struct bus_message *message, const char *name)
{
    AUTO_TEXT struct text stream = {0};

    bus_add_message(&stream, message);
    bus_add_message(&stream, message);

    struct bus_outcome outcome = bus_read_stream((const uint8_t *)stream.data, stream.length);

    if (outcome.calls != 2 || !outcome.ends_between_messages)
        abort();
    /* No unit has a longer name, so either answer is right for one. */
    if (strlen(basename(name)) <= LG_UNIT_NAME_MAX &&
        outcome.harmful != (is_protected(name) ? 2 : 0))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char manager[] = "/org/freedesktop/systemd1";
    struct bus_outcome raw = bus_read_stream(data, size);
    AUTO_FREE char *name = xstrndup(size ? (const char *)data : "", size);
    AUTO_TEXT struct text path = {0};
    bool big = size % 2;

    if (!memchr(raw.reader.member, 0, sizeof(raw.reader.member)) ||
        !memchr(raw.reader.argument, 0, sizeof(raw.reader.argument)))
        abort();
    text_addf(&path, "%s/unit/", manager);
    for (const char *at = name; *at; at++)
        text_addf(&path, *at >= 'a' && *at <= 'z' ? "%c" : "_%02x", (uint8_t)*at);
    check(&(struct bus_message){NULL, manager, "StopUnit", "ss", {name, "replace"}, big}, name);
    check(&(struct bus_message){NULL, manager, "MaskUnitFiles", "as", {"x", name}, big}, name);
    check(&(struct bus_message){NULL, path.data, "Stop", "s", {"replace"}, big}, name);
    return 0;
}
