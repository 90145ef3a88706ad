/* An image's life, and what its directory answers. */
#include "image/image.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

spk_image *image_allocate(spk_error *err)
{
    spk_image *image = calloc(1, sizeof *image);
    if (!image)
        return (void)fail_memory(err), NULL;
    image->summary.chip = spk_chip_default();
    return image;
}

void spk_image_free(spk_image *image)
{
    if (!image)
        return;
    seekable_close(&image->file);
    for (uint32_t i = 0; i < image_block_count(image); i++)
        pool_free(&image->blocks[i].memory);
    pool_free(&image->memory);
    free(image);
}

bool fail_in_image(const spk_image *image, spk_error *err)
{
    return image->path && fail_within(err, "%s: ", image->path);
}

bool fail_in_block(const spk_image *image, uint32_t index, spk_error *err)
{
    const spk_core_info *info = &image->blocks[index].info;
    if (info->host)
        return fail_within(err, "host block %u: ", index - image->summary.cores);
    return fail_within(err, "core %u:%u: ", info->chip, info->core);
}

bool fail_loading(const spk_image *image, uint32_t index, spk_error *err)
{
    fail_in_block(image, index, err);
    return fail_in_image(image, err);
}

const spk_summary *spk_image_summary(const spk_image *image)
{
    return &image->summary;
}

const spk_population_info *spk_image_population(const spk_image *image, uint32_t index)
{
    return index < image->summary.populations ? &image->populations[index] : NULL;
}

const spk_core_info *spk_image_core_info(const spk_image *image, uint32_t index)
{
    return index < image_block_count(image) ? &image->blocks[index].info : NULL;
}

static bool fail_no_population(const spk_image *image, const char *name, spk_error *err)
{
    enum { SHOWN = 12 };
    uint32_t count = image->summary.populations;
    /* Prefixes build the list from its end. */
    if (count > SHOWN)
        error_set(err, SPK_BAD_INPUT, " and %u more", count - SHOWN);
    else
        error_set(err, SPK_BAD_INPUT, "%s", count ? "" : "none");
    for (uint32_t i = count < SHOWN ? count : SHOWN; i-- > 0;)
        error_prefix(err, "%s\"%s\"", i ? ", " : "", image->populations[i].name);
    return fail_within(err, "there is no population \"%s\"; the image has ", name);
}

bool spk_image_find_population(const spk_image *image, const char *name, uint32_t *index, spk_error *err)
{
    uint32_t found = name_table_find(&image->population_names, name, strlen(name));
    if (found == NAME_ABSENT)
        return fail_no_population(image, name, err);
    *index = found;
    return true;
}

/* Placement leaves gaps, so a chip's cores are several ranges. Prefixes build the list from its end. */
static void append_core_ranges(const spk_image *image, uint32_t chip, spk_error *err)
{
    const char *separator = "";
    error_set(err, SPK_BAD_INPUT, "%s", "");
    for (uint32_t end = chip_cores(image->summary.chip); end > 0; end--) {
        uint32_t first = end;
        while (first > 0 && image_core_at(image, chip, first - 1) != NO_CORE)
            first--;
        if (first == end)
            continue;
        if (first + 1 == end)
            error_prefix(err, "%u%s", first, separator);
        else
            error_prefix(err, "%u to %u%s", first, end - 1, separator);
        separator = ", ";
        end = first + 1;
    }
    error_prefix(err, "chip %u has %s", chip, *separator ? "the cores " : "no cores");
}

static bool fail_no_core(const spk_image *image, uint32_t chip, uint32_t core, spk_error *err)
{
    if (image->summary.cores == 0)
        error_set(err, SPK_BAD_INPUT, "the image has no cores");
    else if (chip >= image->summary.chips)
        error_set(err, SPK_BAD_INPUT, "the image has chips 0 to %u", image->summary.chips - 1);
    else
        append_core_ranges(image, chip, err);
    return fail_within(err, "there is no core %u:%u; ", chip, core);
}

bool spk_image_find_core(const spk_image *image, uint32_t chip, uint32_t core, uint32_t *index,
                         spk_error *err)
{
    uint32_t found = image_core_at(image, chip, core);
    if (found == NO_CORE)
        return fail_no_core(image, chip, core, err);
    *index = found;
    return true;
}
