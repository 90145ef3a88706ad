/* libFuzzer's entry points, and a mutation for text. */
#ifndef FUZZ_FUZZER_H
#define FUZZ_FUZZER_H

#include <string.h>

#include "base/numbers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Most changes to a text only break its syntax or hide a field, so half of these change or add a digit. */
static inline size_t mutate_text(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    rng dice = {seed};
    for (size_t i = rng_below(&dice, 2 * (uint32_t)size); i < size; i++) {
        if (data[i] < '0' || data[i] > '9')
            continue;
        if (size < max_size && rng_below(&dice, 4) == 0)
            memmove(data + i + 1, data + i, size++ - i);
        data[i] = (uint8_t)('0' + rng_below(&dice, 10));
        return size;
    }
    return LLVMFuzzerMutate(data, size, max_size);
}

/* Starts from a sound file now and then, so that no corpus is needed. */
static inline size_t mutate_text_from(const char *sound, uint8_t *data, size_t size, size_t max_size,
                                      unsigned seed)
{
    if (seed % 64 == 0 && strlen(sound) < max_size) {
        size = strlen(sound);
        memcpy(data, sound, size + 1);
    }
    return mutate_text(data, size, max_size, seed);
}

#endif
