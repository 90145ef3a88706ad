#include "image/bytes.h"

#include <math.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/printable.h"

enum {
    /* Run-length coded tables are short, so a small window and hash table lose little and start quickly. */
    WINDOW_BITS = 13,
    MEMORY_LEVEL = 6,
    LEVEL_SWITCH_BYTES = 16, /* for the block that a change of level ends */
    /* So a small file cannot ask for much memory or time. */
    MAX_EXPANSION = 32,
    HARMLESS_BYTES = 8 << 20
};

uint8_t *writer_room(byte_writer *out, size_t size)
{
    return VEC_RESERVE(out->owner, &out->bytes, size) ? out->bytes.items + out->bytes.count : NULL;
}

void put_number(byte_writer *out, uint64_t value)
{
    uint8_t *at = writer_room(out, MAX_NUMBER_BYTES + 1);
    if (at)
        out->bytes.count += (size_t)(encode_number(at, value) - at);
}

void put_real(byte_writer *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_number(out, bits);
}

void put_text(byte_writer *out, const char *text)
{
    size_t size = strlen(text) + 1;
    uint8_t *at = writer_room(out, size);
    if (!at)
        return;
    memcpy(at, text, size);
    out->bytes.count += size;
}

uint32_t get_up_to(byte_reader *in, uint32_t highest)
{
    uint64_t value = get_number(in);
    in->broken |= value > highest;
    return in->broken ? 0 : (uint32_t)value;
}

uint32_t get_count(byte_reader *in, size_t item_bytes)
{
    return get_up_to(in, (uint32_t)(bytes_left(in) / item_bytes));
}

double get_real(byte_reader *in)
{
    uint64_t bits = get_number(in);
    double value;
    memcpy(&value, &bits, sizeof value);
    in->broken |= !isfinite(value);
    return value;
}

const char *get_text(byte_reader *in)
{
    const char *text = (const char *)in->at;
    const char *end = in->broken ? NULL : memchr(text, '\0', bytes_left(in));
    if (!end || !is_utf8(text)) {
        in->broken = true;
        return "";
    }
    in->at = (const uint8_t *)end + 1;
    return text;
}

static bool deflate_then_store(z_stream *z, size_t size, size_t compressible)
{
    z->avail_in = (uInt)compressible;
    if (deflate(z, Z_BLOCK) != Z_OK || deflateParams(z, Z_NO_COMPRESSION, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    z->avail_in = (uInt)(size - compressible);
    return deflate(z, Z_FINISH) == Z_STREAM_END;
}

bool stream_pack(stream *result, const uint8_t *bytes, size_t size, size_t compressible, pool *owner,
                 spk_error *err)
{
    if (size > MAX_STREAM_BYTES)
        return fail_as(err, SPK_NO_FIT, "%zu bytes are over the limit of %d", size, MAX_STREAM_BYTES);
    z_stream z = {.next_in = bytes};
    if (deflateInit2(&z, Z_BEST_SPEED, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return fail_memory(err);
    z.avail_out = (uInt)deflateBound(&z, size) + LEVEL_SWITCH_BYTES;
    uint8_t *packed = z.next_out = pool_resize(owner, NULL, z.avail_out, 1);
    bool done = packed && deflate_then_store(&z, size, compressible);
    deflateEnd(&z);
    if (!done)
        return fail_memory(err);
    *result = (stream){.packed_size = (uint32_t)z.total_out,
                       .size = (uint32_t)size,
                       .crc = (uint32_t)crc32_z(0, packed, z.total_out),
                       .packed = packed};
    if (stream_is_within_limits(result))
        return true;
    pool_release(owner, packed);
    return stream_pack(result, bytes, size, 0, owner, err);
}

bool stream_is_within_limits(const stream *declared)
{
    uint64_t most = MAX((uint64_t)declared->packed_size * MAX_EXPANSION, HARMLESS_BYTES);
    return declared->size <= MIN(most, MAX_STREAM_BYTES);
}

bool stream_check_crc(const stream *declared, const uint8_t *packed, spk_error *err)
{
    return crc32_z(0, packed, declared->packed_size) == declared->crc ||
           fail_input(err, "damaged: the checksum is wrong");
}

bool stream_unpack(const stream *declared, const uint8_t *packed, pool *owner, byte_reader *result,
                   spk_error *err)
{
    uint8_t *bytes = pool_resize(owner, NULL, declared->size, 1);
    uLongf size = declared->size;
    uLong packed_size = declared->packed_size;
    int status = bytes ? uncompress2(bytes, &size, packed, &packed_size) : Z_MEM_ERROR;
    if (status == Z_MEM_ERROR)
        return fail_memory(err);
    if (status != Z_OK || size != declared->size || packed_size != declared->packed_size)
        return fail_input(err, "damaged: not a zlib stream of the declared %u bytes", declared->size);
    *result = (byte_reader){.at = bytes, .end = bytes + size};
    return true;
}
