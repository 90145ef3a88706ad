/* .npy and .npz files. Seeds: tests/version1. */
#include "base/numbers.h"
#include "fuzzer.h"
#include "network/array.h"
#include "read/array_store.h"
#include "read/npy.h"
#include "support/scratch.h"

static void read_every_element(const array_feed *feed, const spk_array *array)
{
    static const field range = {.name = "array", .low = -1000, .high = 1000};
    int32_t values[ARRAY_BLOCK];
    spk_error err;
    for (size_t first = 0; first < array_count(array); first += ARRAY_BLOCK)
        array_read_fed(feed, array, &range, first, MIN(ARRAY_BLOCK, array_count(array) - first), values,
                       &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    array_store store = {0};
    array_feed feed = array_store_feed(&store);
    spk_array array;
    spk_error err;
    if (npy_parse(data, size, &store.memory, &array, &err))
        read_every_element(NULL, &array);
    if (array_store_load(&store, scratch_bytes("array", data, size), size % 2 && data[0] == 'P' ? "a" : NULL,
                         &array, &err))
        read_every_element(&feed, &array);
    array_store_close(&store);
    return 0;
}
