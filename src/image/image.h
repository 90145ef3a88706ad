/* An image in memory: its directory, and one packed block per core or host block. */
#ifndef IMAGE_IMAGE_H
#define IMAGE_IMAGE_H

#include "base/name_table.h"
#include "base/seekable.h"
#include "chip/board.h"
#include "image/build.h"
#include "image/bytes.h"

/* Room for MAX_NEURONS on the default chip's smallest cores. */
enum { MAX_CORES = 1 << 21 };
#define NO_CORE UINT32_MAX

typedef struct image_block {
    spk_core_info info;
    stream data;
    pool memory; /* of a stored block, which has its own because threads store at once */
} image_block;

struct spk_image {
    pool memory;
    const char *path; /* NULL unless it was read from a file */
    seekable file;
    uint32_t version; /* of the file that it was read from */
    spk_summary summary;
    binding_cause binding;
    spk_traffic per_step;
    spk_population_info *populations;
    name_table population_names;
    image_block *blocks;
    uint32_t *core_at; /* by core_address: an index, or NO_CORE */
    struct image_slab {
        uint8_t *next;
        size_t left, stored;
    } slab; /* in `memory`: where the data of stored blocks goes */
};

static inline uint32_t core_address(uint32_t chip, uint32_t core)
{
    return chip * MOST_CHIP_CORES + core;
}

static inline uint32_t image_core_at(const spk_image *image, uint32_t chip, uint32_t core)
{
    bool on_board = chip < image->summary.chips && core < MOST_CHIP_CORES;
    return on_board ? image->core_at[core_address(chip, core)] : NO_CORE;
}

static inline uint32_t image_block_count(const spk_image *image)
{
    return image->blocks ? image->summary.cores + image->summary.host_blocks : 0;
}

spk_image *image_allocate(spk_error *err);

/* The packed bytes of a stream. Those that come from the file go into `scratch`. Checks the CRC. */
const uint8_t *image_fetch(const spk_image *image, const stream *wanted, pool *scratch, spk_error *err);

/* Put the image's path, or a block's name, in front of an error, and return false. */
bool fail_in_image(const spk_image *image, spk_error *err);
bool fail_in_block(const spk_image *image, uint32_t index, spk_error *err);
/* Both of them. */
bool fail_loading(const spk_image *image, uint32_t index, spk_error *err);

#endif
