/* The numbers, texts and zlib streams that an image is made of. docs/image-format.md defines them. */
#ifndef IMAGE_BYTES_H
#define IMAGE_BYTES_H

#include <synpack/base.h>

#include "base/pool.h"

enum {
    MAX_NUMBER_BYTES = 9,
    NUMBER_DIGIT_BITS = 7,
    NUMBER_CONTINUES = 1 << NUMBER_DIGIT_BITS,
    MAX_STREAM_BYTES = 1 << 28 /* packed or not */
};

/* A failed allocation is left in the pool, so only that needs checking. */
typedef struct byte_writer {
    pool *owner;
    VEC(uint8_t) bytes;
} byte_writer;

/* Where `size` more bytes would go, or NULL. */
uint8_t *writer_room(byte_writer *out, size_t size);

static inline uint8_t *encode_number(uint8_t *at, uint64_t value)
{
    for (; value >= NUMBER_CONTINUES; value >>= NUMBER_DIGIT_BITS)
        *at++ = (uint8_t)(value | NUMBER_CONTINUES);
    *at++ = (uint8_t)value;
    return at;
}

void put_number(byte_writer *out, uint64_t value);
/* Finite and not negative: a number has no room for the sign. */
void put_real(byte_writer *out, double value);
void put_text(byte_writer *out, const char *text);

/* Reading what is not there gives 0 or "", and sets `broken`. */
typedef struct byte_reader {
    const uint8_t *at, *end;
    bool broken;
} byte_reader;

static inline size_t bytes_left(const byte_reader *in)
{
    return (size_t)(in->end - in->at);
}

static inline uint64_t get_number(byte_reader *in)
{
    uint64_t value = 0;
    for (unsigned digit = 0; digit < MAX_NUMBER_BYTES && in->at < in->end; digit++) {
        uint8_t byte = *in->at++;
        value |= (uint64_t)(byte % NUMBER_CONTINUES) << (digit * NUMBER_DIGIT_BITS);
        if (byte < NUMBER_CONTINUES)
            return value;
    }
    in->broken = true;
    return 0;
}

uint32_t get_up_to(byte_reader *in, uint32_t highest);
/* The count of items that follow, each of at least `item_bytes`: never more than the input can back. */
uint32_t get_count(byte_reader *in, size_t item_bytes);
double get_real(byte_reader *in);
/* UTF-8, inside the input. */
const char *get_text(byte_reader *in);

typedef struct stream {
    uint32_t packed_size, size, crc;
    const uint8_t *packed; /* NULL while it is only in a file */
    uint64_t offset;       /* in that file */
} stream;

/* Deflates the first `compressible` bytes, and stores the rest as they are. Stores them all if they would
 * shrink more than a reader allows. */
bool stream_pack(stream *result, const uint8_t *bytes, size_t size, size_t compressible, pool *owner,
                 spk_error *err);
bool stream_is_within_limits(const stream *declared);
bool stream_check_crc(const stream *declared, const uint8_t *packed, spk_error *err);
/* Fails unless the packed bytes, all of them, give exactly the declared size. */
bool stream_unpack(const stream *declared, const uint8_t *packed, pool *owner, byte_reader *result,
                   spk_error *err);

#endif
