/* A growing string, and the escaping that keeps foreign bytes inert. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/must_check.h"

#define DIGITS "0123456789"
#define UPPER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ALNUM DIGITS UPPER_CASE "abcdefghijklmnopqrstuvwxyz"

struct text {
    char *data; /* NUL-terminated once anything was added */
    size_t length;
    size_t capacity;
};

#define AUTO_TEXT CLEANUP(text_free)

void text_free(struct text *text);
const char *text_string(const struct text *text);
/* Hands the string to the caller and leaves `text` empty. */
char *text_take(struct text *text);
/* Drops the first `count` bytes. */
void text_consume(struct text *text, size_t count);

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const void *bytes, size_t count);
/* Adds an allocated string, and frees it. */
void text_push(struct text *text, char *string);
#define text_addf(text, ...) text_push(text, xasprintf(__VA_ARGS__))

/*
 * Adds a string so that it stays one line of plain text in a terminal or a CI log: control and
 * bidirectional characters, broken UTF-8 and the "##[" of a runner command become \xNN.
 */
void text_add_printable(struct text *text, const char *string);
void text_add_printable_bytes(struct text *text, const char *bytes, size_t count);
/* Whether the character that starts at `bytes[at]` is one of those. */
bool text_steers_display(const char *bytes, size_t at, uint32_t c);
/* Formats a string, and escapes all of it in that way. The caller frees it. */
char *printablef(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define text_add_printablef(text, ...) text_push(text, printablef(__VA_ARGS__))
/* The same to stdout, as a line. */
#define print_line(...)                                                                            \
    ({                                                                                             \
        AUTO_FREE char *line_ = printablef(__VA_ARGS__);                                           \
        puts(line_);                                                                               \
    })

/* A copy with a backslash before each of the `special` bytes. */
char *with_backslashes(const char *string, const char *special);

/* A copy that a shell reads as one word. */
char *shell_word(const char *string);
/* Adds bytes as valid UTF-8: a byte that is not part of a character becomes \xNN. */
void text_add_utf8(struct text *text, const char *bytes, size_t count);

/* Returns the length of the character at `bytes`, or 0 if it is not valid UTF-8. */
size_t utf8_decode(const char *bytes, size_t count, uint32_t *character);

bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
bool same_string(const char *a, const char *b);
/* What follows UTF-8's byte-order mark, if the string starts with one. */
const char *skip_bom(const char *string);
/* Whether `word` is one of the words in `list`, which single spaces separate. */
bool word_in(const char *word, const char *list);
/* The same for a list of globs, with the flags of fnmatch(). */
bool word_matches(const char *word, const char *globs, int flags);

/* Reads a whole decimal number in [0, max]. Returns -EINVAL or -ERANGE otherwise. */
MUST_CHECK int parse_number(const char *string, uint64_t max, uint64_t *number);
/* Reads a size such as 512M, 1.5GiB or "2 gb". A unit is required, and is a power of 1024. */
MUST_CHECK int parse_size(const char *string, int64_t *bytes);
void text_add_size(struct text *text, int64_t bytes);
