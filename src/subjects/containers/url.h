/* The escapes of a URL. */
#pragma once

#include <stddef.h>

#include "base/strlist.h"

/* Escapes all but letters, digits and the slash. */
char *url_encode(const char *text);
/* A broken escape stays as it is, and so does that of a NUL. */
char *url_decode(const char *text, size_t length, bool plus_is_space);

/* Adds each value that a target's query gives to `key`. */
void url_values(const char *target, const char *key, struct strlist *values);
/* The first of them, or "". */
char *url_value(const char *target, const char *key);
/* As the engines read a boolean. */
bool url_flag(const char *target, const char *key, bool by_default);
