/* Reads the server's name from a ClientHello (RFC 8446, 4.1.2; RFC 6066, 3). */
#pragma once

#include <stddef.h>

#define TLS_HANDSHAKE 0x16
/* With the frames of its records. Real ones have under 4 KiB. */
#define TLS_HELLO_BYTES_MAX (128 << 10)

enum tls_hello {
    TLS_HELLO_PARTIAL,
    TLS_HELLO_WHOLE,
    TLS_HELLO_FOREIGN, /* no more bytes will make it one */
};

/* For a whole one, `name` is what the client has put there, or NULL. The caller frees it. */
enum tls_hello tls_hello_read(const void *bytes, size_t count, char **name);
