/* Takes each input as a chip file. What reads must be written as a file that is its own fixed point. */
#include <stdlib.h>
#include <string.h>

#include <synpack/chip.h>

#include "fuzzer.h"
#include "support/scratch.h"
#include "support/small_image.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static const char sound[] =
        "{\"synpack_chip\":1,\"name\":\"a\",\"mesh\":[3,2],\"cores_per_tile\":4,\"compartments\":256,"
        "\"words\":900,"
        "\"formats\":7,\"input_axons\":100,\"output_slots\":1e3,\"profiles\":3,\"thresholds\":2,"
        "\"compressions\":[\"dense\",\"sparse\"],\"weight_bits\":[1,8],\"axon_types\":[\"pop16\"],"
        "\"dead_cores\":[\"1:2\",\"0:23\",\"1:2\"],\"ns\":{\"spike\":0.1},\"pj\":{\"hop_x\":-0.0}}";
    return mutate_text_from(sound, data, size, max_size, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    spk_error err;
    spk_chip *chip = spk_chip_read(scratch_bytes("chip.json", data, size), &err);
    if (!chip)
        return 0;
    collected text = {0}, again = {0};
    spk_chip *copy = spk_chip_write(chip, collect_into(&text), &err)
                         ? spk_chip_read_text(text.bytes.items, text.bytes.count, &err)
                         : NULL;
    if (!copy || !spk_chip_write(copy, collect_into(&again), &err) ||
        strcmp(text.bytes.items, again.bytes.items) != 0)
        abort();
    pool_free(&text.memory);
    pool_free(&again.memory);
    spk_chip_free(copy);
    spk_chip_free(chip);
    return 0;
}
