/* Assigned neurons stay on their cores, confined ones in their regions, and the rest fills the room. */
#include <stdlib.h>
#include <string.h>

#include <synpack/synpack.h>

#include "support/network_maker.h"
#include "support/random_network.h"
#include "support/suite.h"

typedef struct homes {
    spk_home *rows; /* by population and neuron */
    size_t count;
    uint32_t cores;
} homes;

/* Without rows if it does not fit. */
static homes map_homes(const spk_network *network, spk_map_options options, spk_error *err)
{
    spk_image *image = spk_network_map(network, &options, NULL, err);
    ck_assert_msg(image ? spk_image_verify(image, network, NULL, err) : err->status == SPK_NO_FIT, "%s",
                  err->message);
    if (!image)
        return (homes){0};
    homes found = {spk_image_assignment(image, NULL, err), spk_image_summary(image)->neurons,
                   spk_image_summary(image)->cores};
    ck_assert(found.rows);
    spk_image_free(image);
    return found;
}

static homes must_map(const spk_network *network, spk_map_options options)
{
    spk_error err;
    homes found = map_homes(network, options, &err);
    ck_assert_msg(found.rows, "%s", err.message);
    return found;
}

static int by_neuron(const void *left, const void *right)
{
    const spk_home *a = left, *b = right;
    return a->population != b->population ? COMPARE(a->population, b->population)
                                          : COMPARE(a->neuron, b->neuron);
}

static void assert_kept(homes found, const spk_home *rows, size_t count)
{
    for (const spk_home *row = rows; row < rows + count; row++) {
        const spk_home *home = bsearch(row, found.rows, found.count, sizeof *row, by_neuron);
        if (!home || home->chip != row->chip || home->core != row->core)
            ck_abort_msg("neuron %u of population %u moved", row->neuron, row->population);
    }
}

/* Returns the cores of the second mapping, beyond those of the first. */
static int keep_every(spk_network *network, size_t period)
{
    homes first = must_map(network, (spk_map_options){0});
    size_t count = 0;
    for (size_t i = 0; i < first.count; i += period)
        first.rows[count++] = first.rows[i];
    homes second = must_map(network, (spk_map_options){.assignment = first.rows, .assignment_count = count});
    assert_kept(second, first.rows, count);
    spk_assignment_free(first.rows);
    spk_assignment_free(second.rows);
    spk_network_free(network);
    return (int)second.cores - (int)first.cores;
}

static spk_network *convolutions(uint32_t channels)
{
    network_maker maker = maker_start(1);
    uint32_t first = maker_conv(&maker, maker_grid(&maker, 8, 8, 2), channels, 3, 1);
    maker_dense(&maker, maker_conv(&maker, first, channels, 3, 1), maker_flat(&maker, 4));
    return maker.network;
}

/* The wide kernels fit their cores only with split taps. */
START_TEST(a_whole_mapping_is_kept)
{
    ck_assert_int_eq(keep_every(_i == 0   ? convolutions(32)
                                : _i == 1 ? convolutions(160)
                                          : make_random_graph(10000, 30),
                                1),
                     0);
}
END_TEST

START_TEST(free_neurons_fill_the_cores_of_fixed_ones)
{
    ck_assert_int_le(keep_every(_i ? convolutions(32) : make_random_graph(6000, 5), 97), _i);
}
END_TEST

START_TEST(any_part_of_a_mapping_is_kept_or_refused)
{
    enum { SEEDS = 12 };
    uint32_t refused = 0;
    for (uint64_t seed = (uint64_t)_i * SEEDS; seed < (uint64_t)(_i + 1) * SEEDS; seed++) {
        spk_network *network = random_network(seed, 40U << seed % 7);
        homes first = must_map(network, (spk_map_options){.max_chips = seed % 2});
        rng random = {seed};
        size_t count = 0;
        for (size_t i = 0, left = 0, keep = 0; i < first.count; i++, left--) {
            if (!left) {
                left = 1 + rng_below(&random, 1U << rng_below(&random, 10));
                keep = rng_below(&random, 4) <= seed % 4;
            }
            first.rows[count] = first.rows[i];
            first.rows[count].chip += seed % 5 == 0 && first.rows[i].core % 2;
            count += keep;
        }
        spk_error err;
        homes second =
            map_homes(network,
                      (spk_map_options){
                          .max_chips = seed % 3 ? 0 : 2, .assignment = first.rows, .assignment_count = count},
                      &err);
        if (second.rows)
            assert_kept(second, first.rows, count);
        else
            ck_assert_pstr_ne(strstr(err.message, "assigned neurons"), NULL);
        refused += !second.rows;
        spk_assignment_free(first.rows);
        spk_assignment_free(second.rows);
        spk_network_free(network);
    }
    ck_assert_uint_le(refused, 1);
}
END_TEST

/* With a budget, the population would rather spread over many more cores. */
START_TEST(a_confined_population_stays_in_its_region)
{
    enum { SITES = 4, FIRST_CORE = 50 };
    spk_network *network = _i % 2 ? convolutions(32) : make_random_graph(3000, 20);
    spk_home rows[SITES];
    for (uint32_t i = 0; i < SITES; i++)
        rows[i] = (spk_home){.population = _i % 2 ? 2 : 0, .neuron = SPK_ANY, .core = FIRST_CORE + i};
    homes found = must_map(
        network, (spk_map_options){.max_chips = _i / 2, .assignment = rows, .assignment_count = SITES});
    uint32_t used = 0;
    for (const spk_home *home = found.rows; home < found.rows + found.count; home++) {
        if (home->population != rows->population)
            continue;
        if (home->chip || home->core - FIRST_CORE >= SITES)
            ck_abort_msg("neuron %u is on core %u", home->neuron, home->core);
        used |= 1U << (home->core - FIRST_CORE);
    }
    ck_assert_int_ge(__builtin_popcount(used), _i / 2 ? SITES - 1 + !(_i % 2) : 1);
    spk_assignment_free(found.rows);
    spk_network_free(network);
}
END_TEST

static void crowd(spk_network *network, uint32_t population_index, uint32_t neurons, const char *message)
{
    spk_home rows[2000];
    for (uint32_t i = 0; i < neurons; i++)
        rows[i] = (spk_home){population_index, i, 1, 7, 0};
    spk_error err;
    ck_assert_ptr_null(
        map_homes(network, (spk_map_options){.assignment = rows, .assignment_count = neurons}, &err).rows);
    ck_assert_msg(strstr(err.message, "core 1:7 ") && strstr(err.message, message), "%s", err.message);
    spk_network_free(network);
}

START_TEST(a_core_that_cannot_hold_its_neurons_is_named_with_the_resource)
{
    crowd(make_random_graph(2000, 1), 0, 1025,
          "core 1:7 needs 1025 compartments for its assigned neurons, but has 1024");
    network_maker maker = maker_start(1);
    maker.thresholds = 20;
    maker_flat(&maker, 100);
    crowd(maker.network, 0, 30,
          "core 1:7 has 8 thresholds, but needs more for its assigned neurons, from neuron 8 of \"p0\" on");
    maker = maker_start(1);
    maker.weights = WEIGHTS_EVEN;
    uint32_t input = maker_flat(&maker, 600);
    maker_dense(&maker, input, maker_flat(&maker, 400));
    crowd(maker.network, 1, 400, " words of synapse memory for its assigned neurons, but has 16384");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_whole_mapping_is_kept, 0, 3);
    tcase_add_loop_test(tests, free_neurons_fill_the_cores_of_fixed_ones, 0, 2);
    tcase_add_loop_test(tests, any_part_of_a_mapping_is_kept_or_refused, 0, 3);
    tcase_add_loop_test(tests, a_confined_population_stays_in_its_region, 0, 4);
    tcase_add_test(tests, a_core_that_cannot_hold_its_neurons_is_named_with_the_resource);
}
