/*
 * The relay takes any bytes from a client and, after a NUL, from an engine. With the mock's own
 * answers, nothing gets through that would remove or kill another's object.
 */
#include "subjects/containers/url.h"
#include "unit/relay_harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool does_harm(const char *passed)
{
    const char *target = strchr(passed, ' ') + 1;
    AUTO_FREE char *path = url_decode(target, strcspn(target, "? "), false);

    if (strstr(path, "/own") || strstr(path, "/missing") || strstr(path, "/0a") ||
        strstr(path, "images/"))
        return false;
    return starts_with(passed, "DELETE ") ||
           (starts_with(passed, "POST ") && ends_with(path, "/kill"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(play_free) struct play play = {0};
    size_t length = size ? strnlen((const char *)data, size) : 0;

    text_add_bytes(&play.request, data, length);
    if (length < size)
        text_add_bytes(&play.script, data + length + 1, size - length - 1);
    play_run(&play);
    strlist_for_each(passed, &play.passed)
        if (!play.script.length && does_harm(passed))
            abort();
    return 0;
}
