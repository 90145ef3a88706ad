/* The image file: a header, the directory's stream, then each block's. */
#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "image/directory.h"

enum { FORMAT_VERSION = 2 };

/* Like PNG's, it shows a transfer that changed line ends or dropped the eighth bit. */
static const char magic[8] = {'\x89', 'S', 'P', 'K', '\r', '\n', '\x1a', '\n'};

/* Little-endian, as in the file. */
typedef struct file_header {
    char magic[sizeof magic];
    uint32_t version, directory_packed_size, directory_size, directory_crc;
} file_header;

const uint8_t *image_fetch(const spk_image *image, const stream *wanted, pool *scratch, spk_error *err)
{
    const uint8_t *packed = wanted->packed;
    if (!packed) {
        uint8_t *copy = pool_resize(scratch, NULL, wanted->packed_size, 1);
        if (!(copy ? seekable_read(&image->file, wanted->offset, copy, wanted->packed_size, err)
                   : fail_memory(err)))
            return NULL;
        packed = copy;
    }
    return stream_check_crc(wanted, packed, err) ? packed : NULL;
}

static bool fail_cut_short(uint64_t size, uint64_t needed, spk_error *err)
{
    return fail_input(err, "cut short or damaged: it has %" PRIu64 " bytes, and needs at least %" PRIu64,
                      size, needed);
}

/* The header has zeros past the end of a file that is shorter. */
static bool read_header(const file_header *header, uint64_t size, stream *directory, spk_error *err)
{
    if (size == 0 || memcmp(header->magic, magic, MIN(size, sizeof magic)) != 0)
        return fail_input(err, "not a synpack image; \"synpack map\" makes one from a network");
    uint32_t version = le32toh(header->version);
    if (version > FORMAT_VERSION)
        return fail_input(
            err, "an image of format version %u needs a later synpack; this one reads up to version %d",
            version, FORMAT_VERSION);
    *directory = (stream){.packed_size = le32toh(header->directory_packed_size),
                          .size = le32toh(header->directory_size),
                          .crc = le32toh(header->directory_crc),
                          .offset = sizeof *header};
    if (size < directory->offset + directory->packed_size)
        return fail_cut_short(size, directory->offset + directory->packed_size, err);
    if (!version)
        return fail_input(err, "the header is damaged");
    return stream_is_within_limits(directory) ||
           fail_input(err, "the header is damaged: a directory of %u bytes may not expand to %u",
                      directory->packed_size, directory->size);
}

static bool read_directory(spk_image *image, const stream *directory, uint64_t room, spk_error *err)
{
    pool scratch = {0};
    byte_reader in;
    const uint8_t *packed = image_fetch(image, directory, &scratch, err);
    bool done = packed && stream_unpack(directory, packed, &image->memory, &in, err) &&
                directory_unpack(&in, room, image, err);
    pool_free(&scratch);
    return done || fail_within(err, "the directory: ");
}

static bool locate_blocks(spk_image *image, uint64_t offset, const uint8_t *bytes, uint64_t size,
                          spk_error *err)
{
    for (uint32_t i = 0; i < image_block_count(image); i++) {
        stream *data = &image->blocks[i].data;
        data->offset = offset;
        data->packed = bytes && offset <= size ? bytes + offset : NULL;
        offset += data->packed_size;
    }
    if (size < offset)
        return fail_cut_short(size, offset, err);
    return size == offset ||
           fail_input(err, "damaged: %" PRIu64 " bytes follow its last block", size - offset);
}

/* From `bytes`, or if they are NULL from the image's file. */
static bool read_image(spk_image *image, const uint8_t *bytes, uint64_t size, spk_error *err)
{
    file_header header = {0};
    if (bytes)
        memcpy(&header, bytes, MIN(size, sizeof header));
    else if (!seekable_read(&image->file, 0, &header, MIN(size, sizeof header), err))
        return false;
    stream directory = {0};
    if (!read_header(&header, size, &directory, err))
        return false;
    image->version = le32toh(header.version);
    directory.packed = bytes ? bytes + directory.offset : NULL;
    uint64_t blocks_at = directory.offset + directory.packed_size;
    return read_directory(image, &directory, size - blocks_at, err) &&
           locate_blocks(image, blocks_at, bytes, size, err) && directory_index_cores(image, err) &&
           directory_complete(image, err);
}

static bool read_file(spk_image *image, spk_error *err)
{
    return seekable_open(&image->file, image->path, err) && read_image(image, NULL, image->file.size, err);
}

spk_image *spk_image_read(const char *path, spk_error *err)
{
    spk_image *image = image_allocate(err);
    if (!image)
        return NULL;
    image->path = pool_string(&image->memory, path);
    if (image->path ? read_file(image, err) : fail_memory(err))
        return image;
    fail_in_image(image, err);
    spk_image_free(image);
    return NULL;
}

spk_image *spk_image_read_bytes(const void *bytes, size_t size, spk_error *err)
{
    spk_image *image = image_allocate(err);
    if (!image)
        return NULL;
    uint8_t *copy = pool_resize(&image->memory, NULL, size, 1);
    if (copy && size)
        memcpy(copy, bytes, size);
    if (copy ? read_image(image, copy, size, err) : fail_memory(err))
        return image;
    spk_image_free(image);
    return NULL;
}

static bool write_to_sink(spk_sink sink, const void *bytes, size_t size, spk_error *err)
{
    return sink.write(sink.context, bytes, size) || fail_as(err, SPK_IO_ERROR, "cannot write the output");
}

static bool write_head(const spk_image *image, spk_sink sink, spk_error *err)
{
    pool scratch = {0};
    stream directory;
    bool done = directory_pack(image, &directory, &scratch, err) || fail_within(err, "the directory: ");
    if (done) {
        file_header header = {.version = htole32(FORMAT_VERSION),
                              .directory_packed_size = htole32(directory.packed_size),
                              .directory_size = htole32(directory.size),
                              .directory_crc = htole32(directory.crc)};
        memcpy(header.magic, magic, sizeof magic);
        done = write_to_sink(sink, &header, sizeof header, err) &&
               write_to_sink(sink, directory.packed, directory.packed_size, err);
    }
    pool_free(&scratch);
    return done;
}

static bool write_block(const spk_image *image, uint32_t index, spk_sink sink, spk_error *err)
{
    pool scratch = {0};
    const stream *data = &image->blocks[index].data;
    const uint8_t *packed = data->packed ? data->packed : image_fetch(image, data, &scratch, err);
    bool done =
        packed ? write_to_sink(sink, packed, data->packed_size, err) : fail_loading(image, index, err);
    pool_free(&scratch);
    return done;
}

bool spk_image_write_bytes(const spk_image *image, spk_sink sink, spk_error *err)
{
    bool done = write_head(image, sink, err);
    for (uint32_t i = 0; done && i < image_block_count(image); i++)
        done = write_block(image, i, sink, err);
    return done;
}

bool spk_image_write(const spk_image *image, const char *path, spk_error *err)
{
    spk_file *file = spk_file_create(path, err);
    return file && spk_file_finish(file, spk_image_write_bytes(image, spk_file_sink(file), err), err);
}
