#include "kernel/legend.h"

#include <zlib.h>

#include "kernel/marks.h"
#include "liveguard.h"
#include "scope_abi.h"
#include "spec/codec.h"

/* The record is compressed, since each byte costs its reader a request. */
struct head {
    __u32 packed_bytes;
    __u32 plain_bytes;
};

/* The table ends with a NUL. */
static int install(struct guard guard, enum lg_table table, struct text *bytes, struct error *error)
{
    text_add_bytes(bytes, &(__u32){0}, sizeof(__u32));
    return marks_set_table(guard.enforcer, guard.slot, table, bytes->data,
                           bytes->length / sizeof(__u32), error);
}

int legend_install_program(struct guard guard, struct error *error)
{
    AUTO_FREE char *path = realpath("/proc/self/exe", NULL);
    AUTO_TEXT struct text bytes = {0};

    text_add(&bytes, path ?: "");
    return install(guard, LG_TABLE_PROGRAM, &bytes, error);
}

int legend_install_record(struct guard guard, const struct spec *spec, struct error *error)
{
    AUTO_TEXT struct text plain = {0};
    AUTO_TEXT struct text bytes = {0};

    spec_encode(spec, SPEC_PINNED, &plain);

    uLongf length = compressBound(plain.length);
    AUTO_FREE Bytef *packed = xcalloc(length, 1);

    if (compress(packed, &length, (Bytef *)plain.data, plain.length) != Z_OK)
        return error_set(error, ENOMEM, "cannot compress the record of guard %s", spec->name);
    text_add_bytes(&bytes, &(struct head){length, plain.length}, sizeof(struct head));
    text_add_bytes(&bytes, packed, length);
    return install(guard, LG_TABLE_RECORD, &bytes, error);
}

static bool fetch(struct legend_source source, size_t at, void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int byte = source.byte_at(source.context, at + i);

        if (byte < 0)
            return false;
        ((__u8 *)bytes)[i] = byte;
    }
    return true;
}

static int ask_from_job(const void *guard, size_t at)
{
    return liveguard_ask_(LG_SCOPE_RECORD, *(const __u32 *)guard, at);
}

int legend_read_own_record(__u32 guard, struct spec *spec, struct error *error)
{
    return legend_read_record((struct legend_source){ask_from_job, &guard}, spec, error);
}

int legend_read_record(struct legend_source source, struct spec *spec, struct error *error)
{
    struct head head;

    if (!fetch(source, 0, &head, sizeof(head)))
        return error_set(error, ENOENT, "this process is not under the guard that denied it");

    AUTO_FREE Bytef *packed = xcalloc(head.packed_bytes + 1UL, 1);
    uLongf length = head.plain_bytes;
    AUTO_TEXT struct text plain = {xcalloc(length + 1, 1), length, length + 1};

    if (!fetch(source, sizeof(head), packed, head.packed_bytes) ||
        uncompress((Bytef *)plain.data, &length, packed, head.packed_bytes) != Z_OK)
        return error_set(error, ESTALE, "the guard has changed or ended meanwhile");
    return spec_decode(&plain, SPEC_PINNED, spec, error);
}
