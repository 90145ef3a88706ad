/* Takes each input as the text of a small HDF5 file, so that it reaches our importers rather than stopping
 * in libhdf5's parser. */
#include <stdlib.h>
#include <string.h>

#include <synpack/synpack.h>

#include "fuzzer.h"
#include "support/small_hdf5.h"

/* Starts from a sound file now and then, so that no corpus is needed. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const char *sound = small_hdf5_texts[seed / 16 % SMALL_HDF5_COUNT];
    if (seed % 16 == 0 && strlen(sound) <= max_size) {
        size = strlen(sound);
        memcpy(data, sound, size);
    }
    return mutate_text(data, size, max_size, seed);
}

static void evaluate_briefly(const spk_network *network)
{
    static const float x[2][256] = {{1, 0.5F, 0, -2, 1, 1}};
    spk_network_info info;
    spk_population_info input;
    spk_network_describe(network, &info);
    if (info.neurons > 2000 || !spk_network_population(network, 0, &input) || input.size > 256)
        return;
    spk_data data = {.x = {x, SPK_FLOAT32, 3, {1, 2, input.size}}};
    spk_evaluation_free(spk_network_evaluate(network, NULL, &data, NULL, &(spk_job){.threads = 1}, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup(size ? (const char *)data : "", size);
    spk_error err = {0};
    spk_read_options options = small_hdf5_options(strncmp(text, "node", 4) == 0    ? SMALL_NIR
                                                  : strncmp(text, "layer", 5) == 0 ? SMALL_NETX
                                                                                   : SMALL_KERAS);
    spk_network *network = spk_network_read(small_hdf5("fuzz.h5", text), &options, NULL, &err);
    if (!network && err.status != SPK_BAD_INPUT)
        abort();
    if (network)
        evaluate_briefly(network);
    spk_network_free(network);
    free(text);
    return 0;
}
