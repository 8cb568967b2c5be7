#include "spec/codec.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/json.h"
#include "sys/errand.h"

enum type {
    END,
    FLAG,
    NUMBER,
    TEXT,
    TEXT_OR_NULL,
    TEXTS,
    STRUCTS,
    SETTINGS, /* a struct values */
    RAW,      /* an array that follows the JSON */
};

struct field {
    const char *key;
    enum type type;
    size_t offset;
    bool transient;
    int64_t min, max;           /* of a NUMBER */
    size_t count, size;         /* of an array: the offset of its count, and an item's size */
    const struct field *fields; /* of STRUCTS */
};

#define AT(owner, member, kind) .type = (kind), .offset = offsetof(struct owner, member)
#define ITEMS(member, counter, kind) ITEMS_OF(spec, member, counter, kind)
#define ITEMS_OF(owner, member, counter, kind)                                                     \
    AT(owner, member, kind), .count = offsetof(struct owner, counter),                             \
                             .size = sizeof(*((struct owner *)0)->member)
#define ANY_NUMBER .min = INT64_MIN, .max = INT64_MAX
#define AN_ID .min = SPEC_NOBODY, .max = UINT32_MAX - 1
#define MEMBER(type, object, offset) (*(type *)(void *)((char *)(object) + (offset)))

static const struct field rule_fields[] = {
    {"id", AT(spec_rule, id, TEXT)},
    {"because", AT(spec_rule, because, TEXT)},
    {"waivable", AT(spec_rule, waivable, FLAG)},
    {"state", AT(spec_rule, state, NUMBER), .max = RULE_OFF},
    {"words", AT(spec_rule, words, TEXTS)},
    {0},
};

static const struct field anchor_fields[] = {
    {"hash", AT(anchor, hash, NUMBER), ANY_NUMBER},
    {"slot", AT(anchor, slot, NUMBER), .max = LG_FILTER_SLOTS - 1},
    {"flags", AT(anchor, flags, NUMBER), .max = UINT32_MAX},
    {"path", AT(anchor, path, TEXT)},
    {0},
};

static const struct field table_fields[] = {
    {"number", AT(spec_table, number, NUMBER), .max = LG_TABLES_MAX - 1},
    {"words", ITEMS_OF(spec_table, table.words, table.count, RAW)},
    {0},
};

/* Every build reads name, cgroup, policy, audit, slot, since and the log's place by these keys. */
static const struct field spec_fields[] = {
    {"name", AT(spec, name, TEXT_OR_NULL)},
    {"name_made_up", AT(spec, name_made_up, FLAG)},
    {"policy", AT(spec, policy_file, TEXT_OR_NULL)},
    {"profile", AT(spec, profile, TEXT_OR_NULL)},
    {"inherited", AT(spec, inherited, TEXTS)},
    {"cgroup", AT(spec, cgroup, TEXT_OR_NULL)},
    {"caller", AT(spec, caller, NUMBER), AN_ID},
    {"home", AT(spec, home, TEXT_OR_NULL)},
    {"audit", AT(spec, audit, FLAG)},
    {"pids_max", AT(spec, pids_max, NUMBER), .max = INT_MAX},
    {"rules", ITEMS(rules, rule_count, STRUCTS), .fields = rule_fields},
    {"settings", AT(spec, values, SETTINGS)},
    {"own_checkouts", AT(spec, own_checkouts, TEXTS)},
    {"places", ITEMS(anchors, anchor_count, STRUCTS), .fields = anchor_fields},
    {"supervised", AT(spec, supervised, FLAG)},
    {"keep_orphans", AT(spec, keep_orphans, FLAG)},
    {"directory", AT(spec, directory, TEXT_OR_NULL)},
    {"temp", AT(spec, temp, TEXT_OR_NULL)},
    {"keep_temp", AT(spec, keep_temp, FLAG)},
    {"memory_max", AT(spec, memory_max, NUMBER), .max = INT64_MAX},
    {"orphan_grace_ms", AT(spec, orphan_grace_ms, NUMBER), .max = INT_MAX},
    {"uid", AT(spec, uid, NUMBER), AN_ID},
    {"gid", AT(spec, gid, NUMBER), AN_ID},
    {"job", AT(spec, job, NUMBER), .max = INT_MAX},
    {"supervisor", AT(spec, supervisor, NUMBER), .max = INT_MAX},
    {"member", AT(spec, member, NUMBER), .max = UINT32_MAX - 1},
    {"id", AT(spec, id, NUMBER), .max = UINT32_MAX},
    {"slot", AT(spec, slot, NUMBER), .max = LG_GUARDS_MAX - 1},
    {"cgroup_id", AT(spec, cgroup_id, NUMBER), ANY_NUMBER},
    {"since", AT(spec, since, TEXT_OR_NULL)},
    {"log_file", AT(spec, log_file, NUMBER), ANY_NUMBER},
    {"log_offset", AT(spec, log_offset, NUMBER), .max = INT64_MAX},
    {"tables", ITEMS(tables, table_count, STRUCTS), .fields = table_fields, .transient = true},
    {"marks", ITEMS(marks, mark_count, RAW), .transient = true},
    {"pids", ITEMS(pids, pid_count, RAW), .transient = true},
    {"variables", AT(spec, variables, TEXTS), .transient = true},
    {"unresolved", AT(spec, unresolved, TEXTS), .transient = true},
    {0},
};

static size_t count_of(const struct field *field, const void *object)
{
    return MEMBER(size_t, object, field->count);
}

static void *item_of(const struct field *field, const void *object, size_t index)
{
    return MEMBER(char *, object, field->offset) + index * field->size;
}

static void free_fields(const struct field *field, void *object)
{
    for (; field->type; field++) {
        for (size_t i = 0; field->type == STRUCTS && i < count_of(field, object); i++)
            free_fields(field->fields, item_of(field, object, i));
        if (field->type == TEXTS)
            strlist_free(&MEMBER(struct strlist, object, field->offset));
        else if (field->type == SETTINGS)
            values_free(&MEMBER(struct values, object, field->offset));
        else if (field->type != FLAG && field->type != NUMBER)
            free(MEMBER(void *, object, field->offset));
    }
}

void spec_free(struct spec *spec)
{
    free_fields(spec_fields, spec);
    *spec = (struct spec){0};
}

static json_object *encode_fields(const struct field *field, const void *object, struct text *raw);

/* Unlike json_texts(), it keeps bytes that are no UTF-8. */
static json_object *encode_texts(const struct strlist *list)
{
    json_object *array = json_object_new_array();

    strlist_for_each(text, list)
        json_push(array, json_object_new_string(text));
    return array;
}

static json_object *encode_settings(const struct values *values)
{
    json_object *json = json_object_new_object();

    for_each_setting(setting)
        json_set(json, setting->name, encode_texts(values_of(values, setting)));
    return json;
}

static json_object *encode_field(const struct field *field, const void *object, struct text *raw)
{
    const void *member = (const char *)object + field->offset;
    json_object *array;

    switch (field->type) {
    case FLAG:
        return json_object_new_boolean(*(const bool *)member);
    case NUMBER:
        return json_object_new_int64(*(const int64_t *)member);
    case TEXTS:
        return encode_texts(member);
    case SETTINGS:
        return encode_settings(member);
    case STRUCTS:
        array = json_object_new_array();
        for (size_t i = 0; i < count_of(field, object); i++)
            json_push(array, encode_fields(field->fields, item_of(field, object, i), raw));
        return array;
    case RAW:
        text_add_bytes(raw, *(void *const *)member, count_of(field, object) * field->size);
        return json_object_new_int64((int64_t)count_of(field, object));
    default:
        return *(char *const *)member ? json_object_new_string(*(char *const *)member) : NULL;
    }
}

/* Without `raw`, the transient fields are left out. */
static json_object *encode_fields(const struct field *field, const void *object, struct text *raw)
{
    json_object *json = json_object_new_object();

    for (; field->type; field++)
        if (!field->transient || raw)
            json_set(json, field->key, encode_field(field, object, raw));
    return json;
}

void spec_encode(const struct spec *spec, enum spec_form form, struct text *bytes)
{
    AUTO_TEXT struct text raw = {0};
    AUTO_JSON json_object *json =
        encode_fields(spec_fields, spec, form == SPEC_WHOLE ? &raw : NULL);

    json_set_number(json, "version", SPEC_VERSION);
    text_add(bytes, json_line(json));
    text_add_bytes(bytes, "", 1);
    text_add_bytes(bytes, raw.data, raw.length);
}

struct decoder {
    enum spec_form form;
    const char *raw;
    size_t left;
};

/* Both return the key of the first field that is wrong, or NULL. */
static const char *decode_fields(struct decoder *decoder, const struct field *field,
                                 json_object *json, void *object);

static const char *decode_items(struct decoder *decoder, const struct field *field,
                                json_object *value, void *object)
{
    void **items = &MEMBER(void *, object, field->offset);
    size_t *count = &MEMBER(size_t, object, field->count);
    uint64_t wanted =
        field->type == RAW ? (uint64_t)json_object_get_int64(value) : json_count(value);
    const char *wrong = NULL;

    if (field->type == RAW && wanted > decoder->left / field->size)
        return field->key;
    /* With the room that ARRAY_PUSH() takes for granted. */
    *items = xcalloc(wanted * 2, field->size);
    *count = wanted;
    if (field->type == RAW) {
        memcpy(*items, decoder->raw, wanted * field->size);
        decoder->raw += wanted * field->size;
        decoder->left -= wanted * field->size;
    }
    for (size_t i = 0; !wrong && field->type == STRUCTS && i < wanted; i++)
        wrong =
            decode_fields(decoder, field->fields, json_item(value, i), item_of(field, object, i));
    return wrong;
}

static bool decode_texts(json_object *array, struct strlist *list)
{
    for (size_t i = 0; i < json_count(array); i++) {
        if (!json_object_is_type(json_item(array, i), json_type_string))
            return false;
        strlist_add(list, json_object_get_string(json_item(array, i)));
    }
    return json_object_is_type(array, json_type_array);
}

static const char *decode_field(struct decoder *decoder, const struct field *field,
                                json_object *value, void *object)
{
    static const enum json_type json_types[] = {
        [FLAG] = json_type_boolean, [NUMBER] = json_type_int,
        [TEXT] = json_type_string,  [TEXT_OR_NULL] = json_type_string,
        [TEXTS] = json_type_array,  [STRUCTS] = json_type_array,
        [RAW] = json_type_int,      [SETTINGS] = json_type_object,
    };
    void *member = (char *)object + field->offset;

    if (!json_object_is_type(value, json_types[field->type]))
        return field->type == TEXT_OR_NULL && !value ? NULL : field->key;
    switch (field->type) {
    case FLAG:
        *(bool *)member = json_object_get_boolean(value);
        return NULL;
    case NUMBER:
        *(int64_t *)member = json_object_get_int64(value);
        return *(int64_t *)member < field->min || *(int64_t *)member > field->max ? field->key
                                                                                  : NULL;
    case TEXTS:
        return decode_texts(value, member) ? NULL : field->key;
    case SETTINGS:
        for_each_setting(setting) if (!decode_texts(json_get(value, setting->name),
                                                    values_of(member, setting))) return field->key;
        return NULL;
    case STRUCTS:
    case RAW:
        return decode_items(decoder, field, value, object);
    default:
        *(char **)member = xstrdup(json_object_get_string(value));
        return NULL;
    }
}

static const char *decode_fields(struct decoder *decoder, const struct field *field,
                                 json_object *json, void *object)
{
    const char *wrong = NULL;

    for (; !wrong && field->type; field++)
        if (!field->transient || decoder->form == SPEC_WHOLE)
            wrong = decode_field(decoder, field, json_get(json, field->key), object);
    return wrong;
}

static const char *find_contradiction(const struct spec *spec, enum spec_form form)
{
    if (spec->rule_count < LG_BUILTIN_RULES || spec->rule_count > LG_RULES_MAX)
        return "rules";
    if (spec->name ? spec_check_name(spec->name, &(struct error){0}) < 0 : form == SPEC_PINNED)
        return "name";
    if (spec->cgroup ? *spec->cgroup != '/' : form == SPEC_PINNED)
        return "cgroup";
    if (spec->temp && (*spec->temp != '/' || spec->uid == SPEC_NOBODY || spec->gid == SPEC_NOBODY))
        return "temp";
    return form == SPEC_PINNED && !spec->since ? "since" : NULL;
}

int spec_decode(const struct text *bytes, enum spec_form form, struct spec *spec,
                struct error *error)
{
    size_t length = strlen(text_string(bytes));
    AUTO_JSON json_object *json = json_tokener_parse(text_string(bytes));
    struct decoder decoder = {form, text_string(bytes) + length + 1,
                              bytes->length > length ? bytes->length - length - 1 : 0};
    const char *wrong;

    spec_free(spec);
    if (!json_object_is_type(json, json_type_object))
        return error_set(error, EPROTO, "a guard's description is not a JSON object");
    if (json_get_number(json, "version") != SPEC_VERSION)
        return error_set(error, EPROTO,
                         "a guard's description has version %.20s, and this build reads %d",
                         json_get_text(json, "version"), SPEC_VERSION);
    wrong = decode_fields(&decoder, spec_fields, json, spec);
    if (!wrong)
        wrong = find_contradiction(spec, form);
    if (!wrong)
        return 0;
    spec_free(spec);
    return error_set(error, EPROTO, "a guard's description has no valid \"%s\"", wrong);
}

struct edit {
    spec_editor *edit;
    const void *context;
    struct spec *spec;
};

static int edit_and_encode(void *context, struct text *reply, struct error *error)
{
    const struct edit *edit = context;
    int r = edit->edit(edit->spec, edit->context, error);

    if (r == 0)
        spec_encode(edit->spec, SPEC_WHOLE, reply);
    return r;
}

int spec_edit_as(const struct user *user, spec_editor *edit, const void *context, struct spec *spec,
                 struct error *error)
{
    AUTO_TEXT struct text bytes = {0};

    if (!user->is_other)
        return edit(spec, context, error);

    int r = errand_run(
        (struct errand){edit_and_encode, &(struct edit){edit, context, spec}, .user = user}, &bytes,
        error);

    return r < 0 ? r : spec_decode(&bytes, SPEC_WHOLE, spec, error);
}
