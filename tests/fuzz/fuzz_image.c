/* Takes each input as an image file, and also as the plain form of one, whose checksums are then made right.
 */
#include <string.h>

#include "fuzzer.h"
#include "support/plain_image.h"

static small_mapping *mapping;
static collected starts[2]; /* a sound image in both forms */

static void prepare(void)
{
    if (mapping)
        return;
    mapping = small_mapping_create();
    spk_image *image = small_mapping_image(mapping, NULL);
    image_to_plain(image, &starts[0]);
    (void)spk_image_write_bytes(image, collect_into(&starts[1]), NULL);
    spk_image_free(image);
}

/* Starts from a sound image now and then, so that no corpus is needed. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    prepare();
    unsigned choice = seed % 64;
    if (choice < 2 && starts[choice].bytes.count <= max_size) {
        size = starts[choice].bytes.count;
        memcpy(data, starts[choice].bytes.items, size);
    }
    return LLVMFuzzerMutate(data, size, max_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    prepare();
    spk_error err;
    spk_image *image = spk_image_read_bytes(data, size, &err);
    if (!image)
        image = image_from_plain(data, size, &err);
    if (image)
        exercise_image(image, mapping->network);
    spk_image_free(image);
    return 0;
}
