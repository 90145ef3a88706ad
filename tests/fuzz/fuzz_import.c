/* Takes each input as the text of a small HDF5 file, so that it reaches our importers rather than stopping
 * in libhdf5's parser. */
#include <stdlib.h>
#include <string.h>

#include <synpack/read.h>

#include "support/small_hdf5.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Starts from a sound file now and then, so that no corpus is needed. Most changes to a name only hide a
 * field, so half of the mutations change a digit. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const char *sound = small_hdf5_texts[seed / 16 % SMALL_HDF5_COUNT];
    if (seed % 16 == 0 && strlen(sound) <= max_size) {
        size = strlen(sound);
        memcpy(data, sound, size);
    }
    for (size_t i = size ? seed / 32 % size : 0; seed % 2 && i < size; i++) {
        if (data[i] >= '0' && data[i] <= '9') {
            data[i] = (uint8_t)('0' + seed / 2 % 10);
            return size;
        }
    }
    return LLVMFuzzerMutate(data, size, max_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup(size ? (const char *)data : "", size);
    spk_error err = {0};
    spk_read_options options = {.dt = 1e-4};
    spk_network *network = spk_network_read(small_hdf5("fuzz.h5", text), &options, NULL, &err);
    if (!network && err.status != SPK_BAD_INPUT)
        abort();
    spk_network_free(network);
    free(text);
    return 0;
}
