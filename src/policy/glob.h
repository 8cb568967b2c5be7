/* Globs as fnmatch(3) reads them in the C locale, parsed into tokens. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cleanup.h"
#include "base/error.h"

#define GLOB_LENGTH_MAX 4096

struct byte_set {
    uint64_t bits[4];
};

enum glob_kind {
    GLOB_ONE_OF,  /* one of the bytes */
    GLOB_NONE_OF, /* one byte, but not 0 and none of these */
    GLOB_STAR,
    GLOB_END, /* of a word */
};

struct glob_token {
    struct byte_set bytes;
    enum glob_kind kind;
};

/* One glob for each word of a sequence. */
struct glob {
    struct glob_token *tokens;
    size_t count;
};

#define AUTO_GLOB CLEANUP(glob_free)

/* Appends the glob for one more word. */
MUST_CHECK int glob_add_word(struct glob *glob, const char *text, bool ignore_case,
                             struct error *error);
/* Lets the last word end as soon as only a star is left of it, unless that star is all of it. */
void glob_trim_star(struct glob *glob);
void glob_free(struct glob *glob);

MUST_CHECK int glob_check(const char *text, struct error *error);

static inline bool byte_set_has(const struct byte_set *set, uint8_t byte)
{
    return set->bits[byte / 64] >> (byte % 64) & 1;
}
