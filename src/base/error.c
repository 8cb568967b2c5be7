#include "base/error.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

int error_set(struct error *error, int code, const char *format, ...)
{
    struct error worded; /* apart, since an argument may be the old text */
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(worded.text, sizeof(worded.text), format, arguments);
    va_end(arguments);
    *error = worded;
    return code ? -abs(code) : -EIO;
}

/* Only our own continuation lines, which are indented, keep their line break. */
__attribute__((format(printf, 2, 0))) static void
print_message(const char *prefix, const char *format, va_list arguments)
{
    AUTO_TEXT struct text line = {0};
    struct error worded;
    const char *message = worded.text;

    vsnprintf(worded.text, sizeof(worded.text), format, arguments);
    for (const char *end; (end = strstr(message, "\n  ")); message = end + 1) {
        text_add_printable_bytes(&line, message, end - message);
        text_add(&line, "\n");
    }
    text_add_printable(&line, message);
    fprintf(stderr, "%s: %s\n", prefix, text_string(&line));
}

int error_printf(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message("liveguard-bpf", format, arguments);
    va_end(arguments);
    return status;
}

void notice(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message("liveguard", format, arguments);
    va_end(arguments);
}
