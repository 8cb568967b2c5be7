#include "subjects/containers/buildkit.h"

#include "base/alloc.h"
#include "subjects/containers/grpc.h"
#include "subjects/containers/tags.h"

/* From BuildKit's control.proto. Before 0.13 there was one exporter, in the request itself. */
enum field_number {
    SOLVE_OLD_EXPORTER = 3,
    SOLVE_OLD_ATTRIBUTES = 4,
    SOLVE_EXPORTERS = 13,
    EXPORTER_TYPE = 1,
    EXPORTER_ATTRIBUTES = 2,
    MAP_KEY = 1,
    MAP_VALUE = 2,
};

enum wire_type {
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2,
};

struct span {
    const char *at;
    const char *end;
};

struct buildkit {
    struct sieve sieve;
    struct grpc grpc;
    json_object *kept;
};

static uint64_t take_number(struct span *span)
{
    uint64_t number = 0;

    for (unsigned shift = 0; span->at < span->end && shift < 64; shift += 7) {
        number |= (uint64_t)(*span->at & 0x7f) << shift;
        if (!(*span->at++ & 0x80))
            break;
    }
    return number;
}

/* Moves past the next string or message of this number. A Solve has only those, and numbers. */
static bool take_field(struct span *message, enum field_number wanted, struct span *field)
{
    while (message->at < message->end) {
        uint64_t key = take_number(message), length = take_number(message);

        if ((key & 7) == WIRE_NUMBER)
            continue;
        if ((key & 7) != WIRE_BYTES || length > (uint64_t)(message->end - message->at))
            return false;
        *field = (struct span){message->at, message->at + length};
        message->at = field->end;
        if (key >> 3 == wanted)
            return true;
    }
    return false;
}

static char *text_field(struct span message, enum field_number number)
{
    struct span field;

    return take_field(&message, number, &field) ? xstrndup(field.at, field.end - field.at)
                                                : xstrdup("");
}

static void judge_exporter(struct call *call, struct span exporter, enum field_number type_field,
                           enum field_number attributes)
{
    AUTO_FREE char *type = text_field(exporter, type_field);

    for (struct span entry; take_field(&exporter, attributes, &entry);) {
        AUTO_FREE char *key = text_field(entry, MAP_KEY);
        AUTO_FREE char *value = text_field(entry, MAP_VALUE);

        if (same_string(key, "name"))
            tags_judge_export(call, ((struct buildkit *)call->sieve)->kept, type, value);
    }
}

/* No other call has an image exporter in these fields, so the method need not be known. */
static char *judge_message(void *context, const char *message, size_t length)
{
    struct call *call = context;
    struct span solve = {message, message + length}, rest = solve, exporter;

    if (!take_field(&rest, SOLVE_EXPORTERS, &exporter))
        judge_exporter(call, solve, SOLVE_OLD_EXPORTER, SOLVE_OLD_ATTRIBUTES);
    while (take_field(&solve, SOLVE_EXPORTERS, &exporter))
        judge_exporter(call, exporter, EXPORTER_TYPE, EXPORTER_ATTRIBUTES);
    /* The connection goes on, for other builds. */
    call->status = 0;
    return TAKE(call->message);
}

static bool pass(struct call *call, enum sieve_part part, struct text *bytes)
{
    struct grpc *grpc = &((struct buildkit *)call->sieve)->grpc;

    if (part == SIEVE_RAW_DOWN)
        grpc_pass_down(grpc, bytes);
    return part != SIEVE_RAW_UP || grpc_pass_up(grpc, bytes);
}

static void release(struct sieve *sieve)
{
    struct buildkit *buildkit = (struct buildkit *)sieve;

    grpc_free(&buildkit->grpc);
    json_cleanup(&buildkit->kept);
    free(buildkit);
}

void buildkit_connect(struct call *call)
{
    AUTO_JSON json_object *kept = tags_kept(call);

    if (!json_object_object_length(kept))
        return;

    struct buildkit *buildkit = xcalloc(1, sizeof(*buildkit));

    *buildkit = (struct buildkit){{pass, release}, {judge_message, .context = call}, TAKE(kept)};
    call->sieve = &buildkit->sieve;
}
