#include "subjects/relay/amendments.h"

#include "kernel/legend.h"

static int ask_byte(struct relay_pass pass, enum lg_relay_op op, size_t at)
{
    return relay_ask(pass, (struct lg_relay_request){op, .value = at}) - LG_RELAY_BYTE;
}

static int record_byte(const void *pass, size_t at)
{
    return ask_byte(*(const struct relay_pass *)pass, LG_RELAY_RECORD, at);
}

/* A record that cannot be read is being replaced, and the next client tries again. */
void relay_follow_amendments(struct relay *relay)
{
    AUTO_SPEC struct spec record = {0};
    int amendments = ask_byte(relay->pass, LG_RELAY_AMENDMENTS, 0);

    if (amendments < 0 || amendments == relay->amendments ||
        legend_read_record((struct legend_source){record_byte, &relay->pass}, &record,
                           &(struct error){0}) < 0)
        return;

    struct spec *spec = xcalloc(1, sizeof(*spec));

    *spec = *relay->spec;
    for_each_setting(setting) if (setting->amend)
    {
        *values_of(&spec->values, setting) = *values_of(&record.values, setting);
        *values_of(&record.values, setting) = (struct strlist){0};
    }
    relay->amendments = amendments;
    __atomic_store_n(&relay->spec, spec, __ATOMIC_RELEASE);
}
