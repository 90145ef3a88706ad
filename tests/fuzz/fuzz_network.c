/* Network files. Whatever is read must survive being written and read again. Seeds: data and tests/version1.
 */
#include <stdlib.h>

#include <synpack/read.h>

#include "support/same_network.h"
#include "support/scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A few digits can ask for gigabytes of weights, which is valid and would end the fuzzer. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier): ASan's hook */
const char *__asan_default_options(void)  /* NOLINT(bugprone-reserved-identifier) */
{
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    spk_error err;
    spk_read_options options = {.quantise = size % 4 == 0};
    spk_network *network = spk_network_read(scratch_bytes("net.json", bytes, size), &options, NULL, &err);
    if (network && spk_network_write(network, scratch_path("plain.json"), NULL, &err)) {
        spk_network *again = spk_network_read(scratch_path("plain.json"), NULL, NULL, &err);
        if (again ? !same_network(network, again) : err.status != SPK_NO_MEMORY)
            abort();
        spk_network_free(again);
    }
    spk_network_free(network);
    return 0;
}
