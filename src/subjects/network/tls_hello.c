#include "subjects/network/tls_hello.h"

#include <string.h>

#include "base/text.h"

#define TLS_MAJOR 3
#define CLIENT_HELLO 1
#define VERSION_AND_RANDOM_BYTES 34
#define SERVER_NAME 0
#define HOST_NAME 0

/* What is taken from one that has run out has run out too. */
struct span {
    const unsigned char *bytes;
    size_t count;
    bool has_run_out;
};

static struct span take(struct span *from, size_t count)
{
    if (from->has_run_out || count > from->count)
        return *from = (struct span){.has_run_out = true};
    from->bytes += count;
    from->count -= count;
    return (struct span){from->bytes - count, count, false};
}

static size_t take_number(struct span *from, size_t size)
{
    struct span digits = take(from, size);
    size_t number = 0;

    for (size_t i = 0; i < digits.count; i++)
        number = number << 8 | digits.bytes[i];
    return number;
}

/* `size` is that of the length before it. */
static struct span take_vector(struct span *from, size_t size)
{
    return take(from, take_number(from, size));
}

static char *server_name(struct span hello)
{
    take(&hello, VERSION_AND_RANDOM_BYTES);
    take_vector(&hello, 1); /* the session */
    take_vector(&hello, 2); /* the ciphers */
    take_vector(&hello, 1); /* the compressions */
    for (struct span extensions = take_vector(&hello, 2); extensions.count;) {
        size_t type = take_number(&extensions, 2);
        struct span extension = take_vector(&extensions, 2), names = take_vector(&extension, 2);

        if (type != SERVER_NAME || take_number(&names, 1) != HOST_NAME)
            continue;

        struct span name = take_vector(&names, 2);

        return name.count && !memchr(name.bytes, 0, name.count)
                   ? xstrndup((const char *)name.bytes, name.count)
                   : NULL;
    }
    return NULL;
}

enum tls_hello tls_hello_read(const void *bytes, size_t count, char **name)
{
    struct span stream = {bytes, count, false};
    AUTO_TEXT struct text joined = {0};

    *name = NULL;
    while (stream.count) {
        if (stream.bytes[0] != TLS_HANDSHAKE || (stream.count > 1 && stream.bytes[1] != TLS_MAJOR))
            return TLS_HELLO_FOREIGN;
        take(&stream, 3);

        struct span record = take_vector(&stream, 2);

        if (record.has_run_out)
            break;
        if (!record.count)
            return TLS_HELLO_FOREIGN;
        text_add_bytes(&joined, record.bytes, record.count);

        struct span message = {(unsigned char *)joined.data, joined.length, false};

        if (take_number(&message, 1) != CLIENT_HELLO)
            return TLS_HELLO_FOREIGN;

        struct span hello = take_vector(&message, 3);

        if (!hello.has_run_out) {
            *name = server_name(hello);
            return TLS_HELLO_WHOLE;
        }
    }
    return count < TLS_HELLO_BYTES_MAX ? TLS_HELLO_PARTIAL : TLS_HELLO_FOREIGN;
}
