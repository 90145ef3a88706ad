/* The views find lists by reading memory in order. These tests hold them against following every axon, on
 * whatever the mapper lays out. */
#include <synpack/synpack.h>

#include "chip/decode.h"
#include "inspect/contents.h"
#include "support/random_network.h"
#include "support/suite.h"

static spk_image *random_image(uint64_t seed)
{
    spk_error err;
    spk_network *network = random_network(seed, seed % 4 ? 100 : 2000);
    spk_image *image = spk_network_map(network, NULL, NULL, &err);
    ck_assert_msg(image, "%s", err.message);
    spk_network_free(network);
    return image;
}

static double operations_of(const spk_image *image, spk_core *const *blocks, const spk_core *sender)
{
    static decoded_list list;
    double operations = 0;
    for (const spk_neuron *neuron = sender->neurons; neuron < sender->neurons + sender->neuron_count;
         neuron++) {
        for (uint32_t i = 0; i < neuron->axon_count; i++) {
            const spk_output_axon *axon = &sender->output_axons[neuron->first_axon + i];
            uint32_t target = 0;
            bool found = spk_image_find_core(image, axon->chip, axon->core, &target, NULL);
            const spk_input_axon *far_end = &blocks[target]->input_axons[axon->axon];
            if (!found ||
                !decode_list(blocks[target], list_word(far_end, neuron->atom), far_end->length, &list, NULL))
                ck_abort();
            operations += (double)neuron->rate * list.count;
        }
    }
    return operations;
}

START_TEST(the_estimate_counts_the_synapses_behind_every_axon)
{
    spk_image *image = random_image(_i);
    uint32_t count = spk_image_summary(image)->cores + spk_image_summary(image)->host_blocks;
    pool memory = {0};
    spk_core **blocks = POOL_NEW(&memory, spk_core *, count);
    for (uint32_t i = 0; i < count; i++)
        blocks[i] = spk_image_load_core(image, i, NULL);
    double operations = 0;
    for (uint32_t i = 0; i < count; i++)
        operations += operations_of(image, blocks, blocks[i]);

    spk_error err;
    spk_traffic traffic;
    ck_assert_msg(spk_image_traffic(image, NULL, NULL, &traffic, &err), "%s", err.message);
    ck_assert_double_eq_tol(traffic.synaptic_operations, operations, 1e-6);
    for (uint32_t i = 0; i < count; i++)
        spk_core_free(blocks[i]);
    pool_free(&memory);
    spk_image_free(image);
}
END_TEST

START_TEST(every_word_is_explained_and_every_list_has_an_axon)
{
    spk_image *image = random_image(100 + _i);
    core_contents contents = {0};
    for (uint32_t i = 0; i < spk_image_summary(image)->cores; i++) {
        ck_assert(contents_load(&contents, image, i, NULL) && contents_find_lists(&contents, NULL));
        uint32_t bits = 0, orphans = 0;
        for (size_t share = 0; share < contents.shares.count; share++)
            for (bit_use use = 0; use < BIT_USES; use++)
                bits += contents.shares.items[share].bits[use];
        for (size_t list = 0; list < contents.lists.count; list++)
            orphans += contents.lists.items[list].axon == NO_AXON;
        ck_assert_uint_eq(bits, contents.core->word_count * WORD_BITS);
        ck_assert_uint_eq(contents.unexplained_words, 0);
        ck_assert_uint_eq(orphans, 0);
    }
    contents_free(&contents);
    spk_image_free(image);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_estimate_counts_the_synapses_behind_every_axon, 0, 12);
    tcase_add_loop_test(tests, every_word_is_explained_and_every_list_has_an_axon, 0, 12);
}
