#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *must_exist(void *allocated)
{
    if (!allocated) {
        fputs("liveguard-bpf: out of memory\n", stderr);
        abort();
    }
    return allocated;
}

void *xcalloc(size_t count, size_t size)
{
    return must_exist(calloc(count ? count : 1, size));
}

void *xreallocarray(void *items, size_t count, size_t size)
{
    return must_exist(reallocarray(items, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
    return must_exist(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
    return must_exist(strndup(text, length));
}

char *xvasprintf(const char *format, va_list arguments)
{
    char *text;

    return must_exist(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    text = xvasprintf(format, arguments);
    va_end(arguments);
    return text;
}

void *array_grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0)
        items = xreallocarray(items, count * 2, size);
    memset((char *)items + count * size, 0, size);
    return items;
}
