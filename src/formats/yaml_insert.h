/* Adds items to a list in UTF-8 YAML as a person would: every byte that was there stays. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"
#include "base/text.h"

/*
 * `key` is "allow" or "write.allow", and is made if need be. Each value is a scalar as it is to be
 * written, and has its comment. The caller must check that the result reads as it should:
 * aliases, for one, are not followed.
 */
MUST_CHECK int yaml_insert(struct text *file, const char *key, const struct strlist *values,
                           const struct strlist *comments, struct error *error);
/* Appends whole lines, with the file's own line ends. */
void yaml_append(struct text *file, const char *lines);
