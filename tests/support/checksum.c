#include "support/checksum.h"

#include <zlib.h>

static bool add_to_checksum(void *context, const void *bytes, size_t size)
{
    uint32_t *checksum = context;
    *checksum = (uint32_t)crc32_z(*checksum, bytes, size);
    return true;
}

spk_sink checksum_sink(uint32_t *checksum)
{
    return (spk_sink){add_to_checksum, checksum};
}
