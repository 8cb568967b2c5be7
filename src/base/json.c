#include "base/json.h"

#include <string.h>

#include "base/alloc.h"

void json_cleanup(json_object **object)
{
    json_object_put(TAKE(*object));
}

json_object *json_text(const char *bytes)
{
    AUTO_TEXT struct text text = {0};

    if (!bytes)
        return NULL;
    text_add_utf8(&text, bytes, strlen(bytes));
    return must_exist(json_object_new_string(text_string(&text)));
}

json_object *json_texts(const struct strlist *list)
{
    json_object *array = json_object_new_array();

    strlist_for_each(item, list)
        json_push(array, json_text(item));
    return array;
}

json_object *json_set(json_object *object, const char *key, json_object *value)
{
    json_object_object_add(object, key, value);
    return value;
}

void json_set_text(json_object *object, const char *key, const char *bytes)
{
    json_set(object, key, json_text(bytes));
}

void json_give_text(json_object *object, const char *key, char *bytes)
{
    json_set_text(object, key, bytes);
    free(bytes);
}

void json_set_number(json_object *object, const char *key, int64_t number)
{
    json_set(object, key, json_object_new_int64(number));
}

void json_set_bool(json_object *object, const char *key, bool value)
{
    json_set(object, key, json_object_new_boolean(value));
}

int64_t json_tally(json_object **counts, const char *key)
{
    if (!*counts)
        *counts = json_object_new_object();
    json_set_number(*counts, key, json_get_number(*counts, key) + 1);
    return json_get_number(*counts, key);
}

json_object *json_push(json_object *array, json_object *value)
{
    json_object_array_add(array, value);
    return value;
}

json_object *json_get(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

const char *json_get_text(json_object *object, const char *key)
{
    json_object *value = json_get(object, key);

    return value ? json_object_get_string(value) : "";
}

int64_t json_get_number(json_object *object, const char *key)
{
    return json_object_get_int64(json_get(object, key));
}

bool json_get_bool(json_object *object, const char *key)
{
    return json_object_get_boolean(json_get(object, key));
}

size_t json_count(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *json_item(json_object *array, size_t index)
{
    return index < json_count(array) ? json_object_array_get_idx(array, index) : NULL;
}

void json_fill(struct text *text, const char *words, json_object *object)
{
    for (const char *brace; (brace = strchr(words, '{')); words = strchr(brace, '}') + 1) {
        AUTO_FREE char *key = xstrndup(brace + 1, strcspn(brace + 1, "}"));

        text_add_bytes(text, words, brace - words);
        text_add_printable(text, json_get_text(object, key));
    }
    text_add(text, words);
}

const char *json_line(json_object *object)
{
    return json_object_to_json_string_ext(object,
                                          JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
}
