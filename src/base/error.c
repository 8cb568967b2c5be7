#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

__attribute__((format(printf, 4, 0))) static int
compose(struct error *error, int code, const char *tail, const char *format, va_list arguments)
{
    struct error composed;
    size_t length;

    vsnprintf(composed.text, sizeof(composed.text), format, arguments);
    length = strlen(composed.text);
    snprintf(composed.text + length, sizeof(composed.text) - length, "%s", tail);
    *error = composed;
    return code ? -abs(code) : -EIO;
}

int error_set(struct error *error, int code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    code = compose(error, code, "", format, arguments);
    va_end(arguments);
    return code;
}

int error_errno(struct error *error, const char *format, ...)
{
    int code = errno;
    va_list arguments;
    char cause[128];

    snprintf(cause, sizeof(cause), ": %s", strerror(code));
    va_start(arguments, format);
    code = compose(error, code, cause, format, arguments);
    va_end(arguments);
    return code;
}

int error_prefix(struct error *error, int code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    code = compose(error, code, error->text, format, arguments);
    va_end(arguments);
    return code;
}

/* Only our own continuation lines, which are indented, keep their line break. */
static void print_message(const char *prefix, const char *message)
{
    AUTO_TEXT struct text line = {0};

    text_add(&line, prefix);
    for (const char *end; (end = strstr(message, "\n  ")); message = end + 1) {
        text_add_printable_bytes(&line, message, end - message);
        text_add(&line, "\n");
    }
    text_add_printable(&line, message);
    fprintf(stderr, "%s\n", text_string(&line));
}

int error_print(const struct error *error, int status)
{
    print_message("liveguard-bpf: ", error->text);
    return status;
}

void notice(const char *format, ...)
{
    struct error message;
    va_list arguments;

    va_start(arguments, format);
    compose(&message, 0, "", format, arguments);
    va_end(arguments);
    print_message("liveguard: ", message.text);
}
