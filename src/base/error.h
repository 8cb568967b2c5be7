/* A failure travels up as a negative errno, with its words in a struct error. */
#pragma once

#include "base/must_check.h"
#include <errno.h>

struct error {
    char text[2048];
};

/* Keeps the first failure, so that a reader of many things checks once. */
struct failure {
    int code;
    struct error *error;
};

/* Words the failure, and returns `code` as a negative errno. */
int error_set(struct error *error, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same for the current errno, whose description follows after a colon. */
#define error_errno(error, format, ...) error_set(error, errno, format ": %m", ##__VA_ARGS__)

/* Puts more words in front of the text, and returns `code` as a negative errno. */
#define error_prefix(error, code, format, ...)                                                     \
    error_set(error, code, format "%s", ##__VA_ARGS__, (error)->text)

/* Prints "liveguard-bpf: TEXT" to stderr, safe for a terminal, and returns `status`. */
int error_printf(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define error_print(error, status) error_printf(status, "%s", (error)->text)

/* Prints "liveguard: TEXT" to stderr, safe for a terminal. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));
