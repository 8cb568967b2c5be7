/* A guard's record: JSON in a pinned map, so that it lives and dies with the programs. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Replaces the record in one step. */
int record_write(const char *name, json_object *record, struct error *error);
/* NULL if there is none. */
json_object *record_read(const char *layout, const char *name);
bool record_exists(const char *layout, const char *name);
void record_remove(const char *layout, const char *name);
void record_list(const char *layout, struct strlist *names);
