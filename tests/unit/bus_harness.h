/* The D-Bus reader as the kernel drives it, for its unit tests and its fuzzer. */
#pragma once

#include <string.h>

#include "base/text.h"
#include "kernel/vocabulary.h"
#include "policy/names.h"
#include "spec/hashes.h"
#include "subjects/services/abi.h"

static inline __u64 lg_bus_role(__u64 hash)
{
    static struct mark *marks;
    static size_t count;

    if (!marks)
        marks = vocabulary_compile(&count);
    for (size_t i = 0; i < count; i++)
        if (marks[i].key.kind == LG_MARK_BUS_MEMBER && marks[i].key.hash == hash)
            return marks[i].value;
    return 0;
}

static inline bool lg_has_mark(const struct policy_table *table, __u32 kind, __u64 hash)
{
    const char *word = kind == LG_MARK_KEYRING_OBJECT ? "/org/freedesktop/secrets" : "GetSecret";

    (void)table;
    return hash == hash_text(word, strlen(word));
}

#include "subjects/services/bus_reader.h"

#define BUS_PROTECTED_UNITS "api.service", "db@*.service", "a-b.service"

struct bus_outcome {
    struct bus_reader reader; /* at the last call */
    size_t calls;
    size_t harmful;
    size_t keyring_calls;
    bool foreign;
    bool ends_between_messages;
};

static inline struct bus_outcome bus_read_stream(const uint8_t *bytes, size_t count)
{
    static struct policy_table units;
    struct bus_reader reader = {.table = &units, .units = LG_TABLE_UNITS};
    struct strlist globs = {(char *[]){BUS_PROTECTED_UNITS, NULL}, 3};
    struct bus_outcome outcome = {0};
    struct error error;

    if (!units.count && names_compile(setting_find("protect.units"), &globs, &units, &error) < 0)
        abort();
    for (size_t at = 0; at < count && !outcome.foreign; at++) {
        if (reader.skip) {
            reader.skip--;
            continue;
        }

        int result = bus_read(&reader, bytes[at]);

        while (bus_is_searching(&reader))
            result = bus_search(&reader);
        outcome.foreign = result == BUS_FOREIGN;
        if (result != BUS_CALL && result != BUS_KEYRING_CALL)
            continue;
        outcome.reader = reader;
        outcome.calls += result == BUS_CALL;
        outcome.keyring_calls += result == BUS_KEYRING_CALL;
        outcome.harmful += bus_harms_unit(&reader);
        bus_skip_message(&reader);
    }
    outcome.ends_between_messages = !outcome.foreign && !reader.offset && !reader.skip;
    return outcome;
}

/* A method call, marshalled as the D-Bus specification says. Fields that are NULL are left out. */
struct bus_message {
    const char *destination, *path, *member, *signature;
    const char *strings[4]; /* after a signature that starts with "as", all are the array's */
    bool big_endian;
};

static inline void bus_pad(struct text *out, size_t alignment)
{
    text_add_bytes(out, "\0\0\0\0\0\0\0", -out->length % alignment);
}

static inline void bus_set_number(struct text *out, size_t at, size_t number)
{
    uint32_t wire = out->data[0] == 'B' ? __builtin_bswap32(number) : number;

    memcpy(out->data + at, &wire, sizeof(wire));
}

static inline void bus_add_string(struct text *out, const char *string)
{
    bus_pad(out, 4);
    text_add(out, "....");
    bus_set_number(out, out->length - 4, strlen(string));
    text_add_bytes(out, string, strlen(string) + 1);
}

static inline void bus_add_field(struct text *out, enum bus_field code, char type, const char *text)
{
    if (!text)
        return;
    bus_pad(out, 8);
    text_add_bytes(out, (char[]){(char)code, 1, type, 0, (char)strlen(text)}, 4 + (type == 'g'));
    if (type == 'g')
        text_add_bytes(out, text, strlen(text) + 1);
    else
        bus_add_string(out, text);
}

static inline void bus_add_message(struct text *stream, const struct bus_message *message)
{
    AUTO_TEXT struct text out = {0};
    bool is_array = message->signature && starts_with(message->signature, "as");

    text_add_bytes(&out,
                   message->big_endian ? "B\1\0\1....\0\0\0\1...." : "l\1\0\1....\1\0\0\0....",
                   BUS_FIXED_HEADER);
    bus_add_field(&out, BUS_FIELD_PATH, 'o', message->path);
    bus_add_field(&out, BUS_FIELD_MEMBER, 's', message->member);
    bus_add_field(&out, BUS_FIELD_DESTINATION, 's', message->destination);
    bus_add_field(&out, BUS_FIELD_SIGNATURE, 'g', message->signature);
    bus_set_number(&out, 12, out.length - BUS_FIXED_HEADER);
    bus_pad(&out, 8);

    size_t body = out.length;

    text_add(&out, is_array ? "...." : "");
    for (size_t i = 0; i < ARRAY_SIZE(message->strings) && message->strings[i]; i++)
        bus_add_string(&out, message->strings[i]);
    if (is_array)
        bus_set_number(&out, body, out.length - body - 4);
    bus_set_number(&out, 4, out.length - body);
    text_add_bytes(stream, out.data, out.length);
}
