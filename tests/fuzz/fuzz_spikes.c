/* Takes each input as a spike file. What reads must read the same after it is written again. */
#include <stdlib.h>
#include <string.h>

#include <synpack/run.h>

#include "fuzzer.h"
#include "support/scratch.h"
#include "support/small_image.h"

/* Starts from a sound file now and then, so that no corpus is needed. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static const char sound[] = "step,population,neuron,name\n7,out,2,\n0,\"in\",1.0,a\n1e3,hidden,0,\n";
    if (seed % 64 == 0 && sizeof sound <= max_size) {
        size = sizeof sound - 1;
        memcpy(data, sound, size);
    }
    return LLVMFuzzerMutate(data, size, max_size);
}

static spk_spike *read_bytes(const spk_image *image, const void *bytes, size_t size, size_t *count)
{
    spk_error err;
    return spk_spikes_read(image, scratch_bytes("spikes.csv", bytes, size), count, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static small_mapping *mapping;
    static spk_image *image;
    if (!mapping) {
        mapping = small_mapping_create();
        image = small_mapping_image(mapping, NULL);
    }
    size_t count, count_again;
    spk_spike *spikes = read_bytes(image, data, size, &count);
    if (!spikes)
        return 0;
    collected text = {0};
    if (!spk_spikes_write(image, spikes, count, true, collect_into(&text), NULL))
        abort();
    spk_spike *again = read_bytes(image, text.bytes.items, text.bytes.count, &count_again);
    if (!again || count_again != count || memcmp(spikes, again, count * sizeof *spikes) != 0)
        abort();
    pool_free(&text.memory);
    spk_spikes_free(again);
    spk_spikes_free(spikes);
    return 0;
}
