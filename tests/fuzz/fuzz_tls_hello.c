/* The input is what a client has sent. More bytes never change an answer that was final. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "subjects/network/tls_hello.h"
#include "subjects/network/wish.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *name = NULL;
    AUTO_FREE char *earlier_name = NULL;
    enum tls_hello result = tls_hello_read(data, size, &name);
    enum tls_hello earlier = tls_hello_read(data, size - size / 4, &earlier_name);
    CLEANUP(wish_free) struct wish wish = wish_of_name(name ?: "");

    if (earlier != TLS_HELLO_PARTIAL &&
        (earlier != result || !same_string(name ?: "", earlier_name ?: "")))
        abort();
    if ((name && result != TLS_HELLO_WHOLE) ||
        (wish.host && wish.host[strspn(wish.host, ALNUM "-_.")]))
        abort();
    return 0;
}
