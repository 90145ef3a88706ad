/* .npy and .npz files. Seeds: tests/version1. */
#include "base/numbers.h"
#include "fuzzer.h"
#include "network/array.h"
#include "read/array_store.h"
#include "read/npy.h"
#include "support/scratch.h"

static void read_every_element(const spk_array *array)
{
    static const field range = {.name = "array", .low = -1000, .high = 1000};
    int32_t values[ARRAY_BLOCK];
    spk_error err;
    for (size_t first = 0; first < array_count(array); first += ARRAY_BLOCK)
        array_read(array, &range, first, MIN(ARRAY_BLOCK, array_count(array) - first), values, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    array_store store = {0};
    spk_array array;
    spk_error err;
    /* ASan does not guard the end of a mapped file, so only archives go through one. */
    if (size && data[0] == 'P'
            ? array_store_load(&store, scratch_bytes("a.npz", data, size), NULL, &array, &err)
            : npy_parse(data, size, &store.memory, &array, &err))
        read_every_element(&array);
    array_store_close(&store);
    return 0;
}
