#include "support/small_image.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/build.h"

#define INTEGERS(...)                                                                                        \
    {                                                                                                        \
        (const int32_t[]){__VA_ARGS__}, SPK_INT32, 1,                                                        \
        {                                                                                                    \
            sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t)                                               \
        }                                                                                                    \
    }

static spk_network *small_network(void)
{
    const spk_population_spec populations[] = {
        {.name = "in",
         .rank = 1,
         .shape = {3},
         .host = true,
         .names = (const char *[]){"a", "\"b\"\n", "\xc3\xa9"}},
        {.name = "hidden", .rank = 1, .shape = {2}, .soft_reset = true, .threshold = INTEGERS(100, 100)},
        {.name = "out", .rank = 2, .shape = {1, 3}, .bias = INTEGERS(0, 10, -5)},
    };
    const spk_projection_spec projections[] = {
        {"in", "hidden", SPK_PROJECTION_DENSE,
         .weights = {(const int32_t[]){1, 2, 3, -4, 5, 0}, SPK_INT32, 2, {3, 2}}},
        /* The last two edges cancel, at a delay that the core cannot hold. */
        {"hidden", "out", SPK_PROJECTION_SPARSE, .weights = INTEGERS(7, 9, 3, 6, -6),
         .delays = INTEGERS(2, 0, 10, 40, 40), .pre = INTEGERS(0, 0, 1, 1, 1),
         .post = INTEGERS(0, 2, 1, 2, 2)},
        {"out", "out", SPK_PROJECTION_ONE_TO_ONE, .weights = INTEGERS(-4, -4, -4)},
    };
    spk_network *network = spk_network_create("small", NULL);
    bool built = network != NULL;
    for (size_t i = 0; i < COUNT_OF(populations); i++)
        built = built && spk_network_add_population(network, &populations[i], NULL);
    for (size_t i = 0; i < COUNT_OF(projections); i++)
        built = built && spk_network_add_projection(network, &projections[i], NULL);
    if (!built)
        abort();
    return network;
}

uint64_t pack_fields(const int *pairs)
{
    uint64_t word = 0;
    for (int bit = 0; pairs[1]; bit += pairs[1], pairs += 2)
        word |= ((uint64_t)pairs[0] & ((UINT64_C(1) << pairs[1]) - 1)) << bit;
    return word;
}

#define FILL(block, table, count, type, ...)                                                                 \
    do {                                                                                                     \
        const type rows[] = {__VA_ARGS__};                                                                   \
        memcpy((block)->table, rows, sizeof rows);                                                           \
        (block)->core.count = COUNT_OF(rows);                                                                \
    } while (0)

/* clang-format off */
static void fill_hidden_core(small_block *block)
{
    block->core.delay_bits = 3;
    block->core.word_count = 4;
    FILL(block, formats, format_count, spk_format,
         {SPK_DENSE, SPK_MIXED, .weight_bits = 8, .weight_exp = -1, .index_bits = 6, .index_mult = 1});
    /*                 count  format prefix weights */
    SET_WORD(block, 0, 2, 6,  1, 4,  0, 6,  1, 8,  2, 8);
    SET_WORD(block, 1, 2, 6,  1, 4,  0, 6,  3, 8,  -4, 8);
    SET_WORD(block, 2, 3, 6,  1, 4,  0, 6,  5, 8,  0, 8,  77, 8); /* no neuron is in compartment 4 */
    SET_WORD(block, 3, 1, 6,  1, 4,  0, 6,  -100, 8);
    FILL(block, input_axons, input_axon_count, spk_input_axon,
         {0, 1, 0, SPK_POP16}, {3, 1, 0, SPK_DISCRETE}, {3, 1, 2, SPK_DISCRETE});
    FILL(block, output_axons, output_axon_count, spk_output_axon,
         {.axon = 1}, {.chip = 1, .core = 5, .axon = 0}, {.axon = 2}, {.chip = 1, .core = 5, .axon = 1});
    FILL(block, profiles, profile_count, spk_profile, {100, 4095, 0, 1, true});
    FILL(block, neurons, neuron_count, spk_neuron,
         {HIDDEN, 0, .first_axon = 0, .axon_count = 2, .rate = 1, .compartment = 0},
         {HIDDEN, 1, .first_axon = 2, .axon_count = 2, .rate = 0.25F, .compartment = 2});
}

static void fill_out_core(small_block *block)
{
    block->core.chip = 1;
    block->core.core = 5;
    block->core.delay_bits = 4;
    block->core.word_count = 5;
    FILL(block, formats, format_count, spk_format,
         {SPK_RUNLENGTH, SPK_EXCITATORY, 4, -4, .delay_bits = 4, .index_bits = 6, .skip_bits = 2},
         {SPK_SPARSE, SPK_INHIBITORY, 2, -5, .index_bits = 6, .index_offset = 1});
    /* The neurons are in compartments 3, 2 and 1. */
    /*                 count  format prefix skip   weight delay */
    SET_WORD(block, 0, 2, 6,  1, 4,  1, 6,  0, 2,  9, 4,  0, 4,  2, 2,  7, 4,  2, 4);
    SET_WORD(block, 1, 2, 6,  1, 4,  2, 6,  0, 2,  1, 4,  10, 4, 0, 2,  2, 4,  10, 4); /* 3, split */
    /*                 count  format index  weight */
    SET_WORD(block, 2, 1, 6,  2, 4,  2, 6,  2, 2);
    SET_WORD(block, 3, 1, 6,  2, 4,  1, 6,  2, 2);
    SET_WORD(block, 4, 1, 6,  2, 4,  0, 6,  2, 2);
    /* Atom 0 of the last axon would run a list that is not its own. */
    FILL(block, input_axons, input_axon_count, spk_input_axon,
         {0, 1, 0, SPK_DISCRETE}, {1, 1, 0, SPK_DISCRETE}, {1, 1, 0, SPK_POP32});
    FILL(block, output_axons, output_axon_count, spk_output_axon, {1, 2, 5, SPK_POP32});
    FILL(block, profiles, profile_count, spk_profile, {512, 4095, 0, 1, false});
    FILL(block, neurons, neuron_count, spk_neuron,
         {OUT, 2, .axon_count = 1, .rate = 1, .atom = 3, .compartment = 1, .bias = -5},
         {OUT, 1, .axon_count = 1, .rate = 1, .atom = 2, .compartment = 2, .bias = 5, .bias_exp = 1},
         {OUT, 0, .axon_count = 1, .rate = 1, .atom = 1, .compartment = 3});
}

static void fill_host_block(small_block *block)
{
    block->core.host = true;
    FILL(block, output_axons, output_axon_count, spk_output_axon, {.type = SPK_POP16});
    FILL(block, neurons, neuron_count, spk_neuron,
         {IN, 0, .axon_count = 1, .rate = 1, .atom = 0},
         {IN, 1, .axon_count = 1, .rate = 1, .atom = 1},
         {IN, 2, .axon_count = 1, .rate = 1, .atom = 2});
}
/* clang-format on */

small_mapping *small_mapping_create(void)
{
    small_mapping *mapping = calloc(1, sizeof *mapping);
    mapping->chip = *spk_chip_default();
    if (!mapping)
        abort();
    mapping->network = small_network();
    for (small_block *block = mapping->blocks; block < mapping->blocks + SMALL_BLOCKS; block++)
        block->core = (spk_core){.formats = block->formats,
                                 .memory = block->memory,
                                 .input_axons = block->input_axons,
                                 .output_axons = block->output_axons,
                                 .profiles = block->profiles,
                                 .neurons = block->neurons};
    fill_hidden_core(&mapping->blocks[HIDDEN_CORE]);
    fill_out_core(&mapping->blocks[OUT_CORE]);
    fill_host_block(&mapping->blocks[HOST_BLOCK]);
    return mapping;
}

void small_mapping_free(small_mapping *mapping)
{
    spk_network_free(mapping->network);
    free(mapping);
}

spk_image *small_mapping_image(const small_mapping *mapping, spk_error *err)
{
    const mapping_facts facts = {.synapses = 11, .lower_bound = 1, .binding = {SPK_WORDS, 1, 2}};
    spk_image *image = image_create(mapping->network, &mapping->chip, HOST_BLOCK, 1, err);
    bool stored = image != NULL;
    for (uint32_t i = 0; stored && i < SMALL_BLOCKS; i++)
        stored = image_store_core(image, i, &mapping->blocks[i].core, err);
    if (stored && image_finish(image, &facts, err))
        return image;
    spk_image_free(image);
    return NULL;
}

static bool collect(void *context, const void *bytes, size_t size)
{
    collected *output = context;
    if (!VEC_RESERVE(&output->memory, &output->bytes, size + 1))
        return false;
    memcpy(output->bytes.items + output->bytes.count, bytes, size);
    output->bytes.count += size;
    output->bytes.items[output->bytes.count] = '\0';
    return true;
}

spk_sink collect_into(collected *output)
{
    return (spk_sink){collect, output};
}
