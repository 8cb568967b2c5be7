#include "service/change.h"

#include <string.h>

#include "run/vetting.h"

#define SWAP(a, b)                                                                                 \
    ({                                                                                             \
        typeof(a) first_ = (a);                                                                    \
        (a) = (b);                                                                                 \
        (b) = first_;                                                                              \
    })

/* The PIDs, the record and the new spec follow it. */
struct head {
    uint32_t protects;
    uint32_t pid_count;
    uint32_t record_bytes;
};

void change_encode(const struct amendment *amendment, const struct text *record,
                   const struct spec *spec, struct text *bytes)
{
    struct head head = {amendment->protects, amendment->pid_count, record->length};

    text_add_bytes(bytes, &head, sizeof(head));
    text_add_bytes(bytes, amendment->pids, amendment->pid_count * sizeof(pid_t));
    text_add_bytes(bytes, record->data, record->length);
    spec_encode(spec, SPEC_WHOLE, bytes);
}

static void take_amendable(struct spec *spec, struct spec *theirs)
{
    for (size_t i = 0; i < spec->rule_count && i < theirs->rule_count; i++)
        spec->rules[i].state = theirs->rules[i].state;
    SWAP(spec->values, theirs->values);
    SWAP(spec->inherited, theirs->inherited);
    SWAP(spec->own_checkouts, theirs->own_checkouts);
    SWAP(spec->anchors, theirs->anchors);
    SWAP(spec->anchor_count, theirs->anchor_count);
    SWAP(spec->marks, theirs->marks);
    SWAP(spec->mark_count, theirs->mark_count);
    SWAP(spec->tables, theirs->tables);
    SWAP(spec->table_count, theirs->table_count);
}

int change_decode(const struct text *bytes, uid_t member, struct member_change *change,
                  struct error *error)
{
    AUTO_SPEC struct spec theirs = {0};
    struct head head = {0};

    if (bytes->length >= sizeof(head))
        memcpy(&head, bytes->data, sizeof(head));

    size_t record_at = sizeof(head) + head.pid_count * sizeof(pid_t);
    size_t spec_at = record_at + head.record_bytes;

    if (spec_at > bytes->length || head.pid_count > LG_MEMBER_SHARE(LG_PROTECTED_PIDS_MAX))
        return error_set(error, EPROTO, "the service got a broken request");
    text_add_bytes(&change->record, bytes->data + record_at, head.record_bytes);

    int r = vetting_decode(&change->record, SPEC_PINNED, member, &change->spec, error);

    if (r == 0)
        r = vetting_decode(&(struct text){bytes->data + spec_at, bytes->length - spec_at, 0},
                           SPEC_WHOLE, member, &theirs, error);
    if (r < 0)
        return r;
    take_amendable(&change->spec, &theirs);
    change->amendment = (struct amendment){
        .guard = change->spec.name,
        .protects = head.protects,
        .pids = memcpy(xcalloc(head.pid_count + 1, sizeof(pid_t)), bytes->data + sizeof(head),
                       head.pid_count * sizeof(pid_t)),
        .pid_count = head.pid_count,
        .member = member,
    };
    return 0;
}

void change_free(struct member_change *change)
{
    amendment_free(&change->amendment);
    text_free(&change->record);
    spec_free(&change->spec);
}
