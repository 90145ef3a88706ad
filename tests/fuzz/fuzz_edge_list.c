/* Edge lists. Seed: data/reflex.csv. */
#include <synpack/read.h>

#include "fuzzer.h"
#include "support/scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    spk_error err;
    spk_read_options options = {.quantise = size % 4 == 0};
    spk_network_free(spk_network_read(scratch_bytes("edges.csv", data, size), &options, NULL, &err));
    return 0;
}
