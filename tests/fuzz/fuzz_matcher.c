/* The input chooses rules and commands, on which the matcher and the reference must agree. */
#include "model/compare.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dice dice = {.seed = size, .bytes = data, .count = size};
    struct tally tally = {0};

    compare_with_reference(&dice, 20, &tally);
    if (tally.disagreed)
        abort();
    return 0;
}
