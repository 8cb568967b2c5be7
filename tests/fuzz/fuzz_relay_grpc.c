/* The sieve for BuildKit takes any frames, and what it passes does not depend on how they arrive.
 */
#include "unit/relay_grpc_harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void play(struct tunnel *tunnel, const uint8_t *data, size_t size, size_t step)
{
    tunnel_open(tunnel);
    tunnel_send(tunnel, SIEVE_RAW_UP, GRPC_PREFACE, strlen(GRPC_PREFACE), step);
    tunnel_send(tunnel, SIEVE_RAW_UP, data, size, step);
    tunnel_send(tunnel, SIEVE_RAW_DOWN, data, size, step);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(tunnel_free) struct tunnel whole;
    CLEANUP(tunnel_free) struct tunnel pieces;

    play(&whole, data, size, size + 1);
    play(&pieces, data, size, 7);
    if (whole.got[0].length != pieces.got[0].length ||
        memcmp(whole.got[0].data, pieces.got[0].data, whole.got[0].length) != 0)
        abort();
    return 0;
}
