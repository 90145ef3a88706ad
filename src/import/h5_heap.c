#include "import/h5_heap.h"

#include <string.h>
#include <unistd.h>

/* A heap's header and an object's both have this size. */
enum { RECORD = 16, INDEX_COUNT = 1 << 16, ALIGNMENT = 8 };

static uint64_t little_endian(const uint8_t *bytes, unsigned size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | bytes[size];
    return value;
}

static bool read_record(const importer *im, const heap_checker *checker, uint64_t offset, uint8_t *record)
{
    return offset < im->file_bytes && pread(checker->descriptor, record, RECORD, (off_t)offset) == RECORD;
}

/* The objects must fill their heap. The one of index 0 is its free space, and counts its own header. */
static bool load_heap(importer *im, heap_checker *checker, uint64_t address)
{
    uint8_t record[RECORD];
    uint64_t start = checker->base + address;
    checker->address = 0;
    if (!read_record(im, checker, start, record) || memcmp(record, "GCOL", 4) != 0)
        return false;
    uint64_t size = little_endian(record + 8, 8);
    if (size > im->file_bytes - start)
        return false;
    memset(checker->lengths, 0, INDEX_COUNT * sizeof *checker->lengths);
    for (uint64_t place = RECORD, step; place + RECORD <= size; place += step) {
        if (!read_record(im, checker, start + place, record))
            return false;
        uint64_t index = little_endian(record, 2), length = little_endian(record + 8, 8);
        step = index ? RECORD + divide_up(length, ALIGNMENT) * ALIGNMENT : length;
        if (length > size || step < RECORD || step > size - place)
            return false;
        checker->lengths[index] = index ? length + 1 : 0;
    }
    checker->address = address;
    return true;
}

/* A reference is a length, a heap's address and an index. The address of no string is 0. */
static bool check_reference(importer *im, heap_checker *checker, const uint8_t *record)
{
    uint64_t length = little_endian(record, 4), address = little_endian(record + 4, 8);
    uint64_t index = little_endian(record + 12, 4);
    return !address || ((address == checker->address || load_heap(im, checker, address)) &&
                        index < INDEX_COUNT && checker->lengths[index] == length + 1);
}

bool heap_check_strings(importer *im, heap_checker *checker, const uint8_t *references, size_t count,
                        bool *sound)
{
    if (!checker->lengths && !(checker->lengths = IMPORT_NEW(im, uint64_t, INDEX_COUNT)))
        return false;
    *sound = true;
    for (size_t i = 0; i < count && *sound; i++)
        *sound = check_reference(im, checker, references + i * HEAP_REFERENCE_BYTES);
    return true;
}
