/* Takes each input as an assignment's table. What reads is mapped as it says, or does not fit. */
#include <stdlib.h>
#include <string.h>

#include <synpack/map.h>

#include "fuzzer.h"
#include "support/scratch.h"
#include "support/small_image.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static const char sound[] = "population,neuron,chip,core,compartment,name\nout,1,0,5,2,\n\"hidden\",*,1,*"
                                ",,\nhidden,0,1,2.0,0,\nout,*,0,5,,\n";
    return mutate_text_from(sound, data, size, max_size, seed);
}

static bool is_kept(const spk_image *image, spk_home row)
{
    uint32_t index, place;
    return spk_image_find_neuron(image, row.population, row.neuron, &index, &place, NULL) &&
           spk_image_core_info(image, index)->chip == row.chip &&
           spk_image_core_info(image, index)->core == row.core;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static small_mapping *mapping;
    mapping = mapping ? mapping : small_mapping_create();
    spk_error err;
    spk_map_options options = {0};
    spk_home *rows = spk_assignment_read(mapping->network, NULL, scratch_bytes("kept.csv", data, size),
                                         &options.assignment_count, &err);
    options.assignment = rows;
    spk_image *image =
        rows ? spk_network_map(mapping->network, &options, &(spk_job){.threads = 1}, &err) : NULL;
    for (size_t i = 0; image && i < options.assignment_count; i++)
        if (rows[i].neuron != SPK_ANY && !is_kept(image, rows[i]))
            abort();
    spk_image_free(image);
    spk_assignment_free(rows);
    return 0;
}
