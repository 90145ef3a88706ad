/* A core's synapse memory, for a loader or a hardware simulator. */
#include <endian.h>
#include <inttypes.h>

#include <synpack/inspect.h>

#include "base/writer.h"

bool spk_core_write_memory(const spk_core *core, spk_memory_form form, spk_sink sink, spk_error *err)
{
    writer out;
    writer_start(&out, sink);
    for (uint32_t i = 0; i < core->word_count; i++) {
        uint64_t little = htole64(core->memory[i]);
        if (form == SPK_MEMORY_HEX)
            write_format(&out, "%016" PRIx64 "\n", core->memory[i]);
        else
            write_bytes(&out, &little, sizeof little);
    }
    return writer_finish(&out, err);
}
