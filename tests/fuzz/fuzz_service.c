/* Any bytes as a member's request. What passes names that member alone, and is safe to install. */
#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "policy/names.h"
#include "run/vetting.h"
#include "service/change.h"

#define MEMBER 4242

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use(const struct spec *spec)
{
    AUTO_TEXT struct text record = {0};
    AUTO_SPEC struct spec again = {0};
    struct error error;

    if (spec->member != MEMBER || spec->uid != MEMBER || spec->caller != MEMBER ||
        !spec->supervised || spec->unresolved.count || spec->has_engine)
        abort();
    for_each_setting(setting) if (setting->table &&
                                  names_check(setting, &spec->values, &error) < 0) return;
    spec_encode(spec, SPEC_WHOLE, &record);
    if (spec_decode(&record, SPEC_WHOLE, &again, &error) < 0)
        abort();
}

static void read_body(const struct text *body)
{
    CLEANUP(change_free) struct member_change change = {0};
    AUTO_SPEC struct spec spec = {0};
    struct error error;

    if (vetting_decode(body, SPEC_WHOLE, MEMBER, &spec, &error) == 0)
        use(&spec);
    if (change_decode(body, MEMBER, &change, &error) == 0)
        use(&change.spec);
}

/* The fuzzer would never find all the keys that a spec must have, so its bytes go into one. */
static void splice_into_valid(const uint8_t *data, size_t size, bool is_change)
{
    static struct text valid[2];
    AUTO_TEXT struct text body = {0};
    uint16_t at;

    if (!valid[0].length) {
        AUTO_SPEC struct spec spec = {.name = xstrdup("a"),
                                      .cgroup = xstrdup("/b"),
                                      .since = xstrdup("c"),
                                      .supervised = true,
                                      .uid = MEMBER,
                                      .caller = MEMBER};
        AUTO_TEXT struct text record = {0};

        while (spec.rule_count < LG_BUILTIN_RULES)
            *ARRAY_PUSH(spec.rules, spec.rule_count) =
                (struct spec_rule){xstrdup("d"), xstrdup(""), .state = RULE_ON};
        for_each_setting(setting) if (setting->table)
            strlist_add(values_of(&spec.values, setting), "@e*");
        spec_add_mark(&spec, 1, 2, 3);
        spec_encode(&spec, SPEC_WHOLE, &valid[0]);
        spec_encode(&spec, SPEC_PINNED, &record);
        change_encode(&(struct amendment){0}, &record, &spec, &valid[1]);
        if (vetting_decode(&valid[0], SPEC_WHOLE, MEMBER, &spec, &(struct error){0}) < 0)
            abort();
    }
    if (size < sizeof(at) + 1)
        return;

    const struct text *base = &valid[is_change];

    memcpy(&at, data, sizeof(at));
    at %= base->length;

    size_t rest = at + data[sizeof(at)] % (base->length - at);

    text_add_bytes(&body, base->data, at);
    text_add_bytes(&body, data + sizeof(at) + 1, size - sizeof(at) - 1);
    text_add_bytes(&body, base->data + rest, base->length - rest);
    read_body(&body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int channel = memfd_create("request", MFD_CLOEXEC);
    AUTO_TEXT struct text body = {0};
    struct error error;

    if (file_write_all(channel, data, size) < 0 || lseek(channel, 0, SEEK_SET) != 0)
        abort();
    if (vetting_receive(channel, &body, &error) >= 0)
        read_body(&body);
    splice_into_valid(data, size, false);
    splice_into_valid(data, size, true);
    return 0;
}
