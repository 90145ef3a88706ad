/* Takes each input as the file of `synpack encode`. What it prints as JSON must be its own fixed point. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <synpack/encode.h>

#include "fuzzer.h"
#include "support/scratch.h"
#include "support/small_image.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static const char sound[] =
        "[{\"ids\":[9,1,2,3,3,50,51,52,700,1023],\"weights\":[1,-2,300,4,32640,6,-7,8,9,-32640],"
        "\"delays\":[0,0,1,2,2,0,62,0,0,0]},{\"encoder\":\"dense2\",\"shared_sign\":true,\"weight_bits\":8,"
        "\"delay_bits\":3,\"index_offset\":1,\"index_mult\":2,\"weight_exp\":-1,\"soft_reset\":false,"
        "\"max_entry_synapses\":10,\"ids\":[0,7,80],\"weights\":[2,-255,0],\"kernel_ids\":[1,2,3]}]";
    return mutate_text_from(sound, data, size, max_size, seed);
}

static bool show(const void *bytes, size_t size, unsigned style, collected *output)
{
    spk_error err;
    return spk_lists_show_file(scratch_bytes("lists.json", bytes, size), style, collect_into(output),
                               &(spk_job){.threads = 1}, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    collected text = {0}, json = {0}, again = {0};
    if (show(data, size, SPK_SHOW_TEXT, &text) &&
        !(show(data, size, SPK_SHOW_JSON, &json) &&
          show(json.bytes.items, json.bytes.count, SPK_SHOW_JSON, &again) &&
          strcmp(json.bytes.items, again.bytes.items) == 0))
        abort();
    pool_free(&text.memory);
    pool_free(&json.memory);
    pool_free(&again.memory);
    return 0;
}
