/* Shorthand over json-c. Getters take NULL and absent keys, and answer with nothing. */
#pragma once

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/strlist.h"
#include "base/text.h"

#define AUTO_JSON CLEANUP(json_cleanup)

#define json_for_each(item, array)                                                                 \
    for (size_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0)                      \
        for (json_object * item; ((item) = json_item((array), item##_at)); item##_at++)

void json_cleanup(json_object **object);

/* A string of valid UTF-8, whatever the bytes: see text_add_utf8(). NULL gives null. */
json_object *json_text(const char *bytes);
json_object *json_texts(const struct strlist *list);

/* Adds `value` under `key` and returns it. */
json_object *json_set(json_object *object, const char *key, json_object *value);
void json_set_text(json_object *object, const char *key, const char *bytes);
/* The same for an allocated string, which it frees. */
void json_give_text(json_object *object, const char *key, char *bytes);
void json_set_number(json_object *object, const char *key, int64_t number);
void json_set_bool(json_object *object, const char *key, bool value);
/* Counts `key` in an object, which it makes if need be, and returns the new count. */
int64_t json_tally(json_object **counts, const char *key);
/* Appends `value` and returns it. */
json_object *json_push(json_object *array, json_object *value);

json_object *json_get(json_object *object, const char *key);
const char *json_get_text(json_object *object, const char *key);
int64_t json_get_number(json_object *object, const char *key);
bool json_get_bool(json_object *object, const char *key);
size_t json_count(json_object *array);
json_object *json_item(json_object *array, size_t index);

/* Adds `words`, with each {KEY} replaced by the object's value, made printable. */
void json_fill(struct text *text, const char *words, json_object *object);
/* The object on one line, valid until the object changes. */
const char *json_line(json_object *object);
