#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "support/small_image.h"
#include "support/suite.h"
#include "verify/verifier.h"
#include "verify/verify.h"

static small_mapping *mapping;
static small_block *hidden, *out, *host;

static void reset(void)
{
    if (mapping)
        small_mapping_free(mapping);
    mapping = small_mapping_create();
    hidden = &mapping->blocks[HIDDEN_CORE];
    out = &mapping->blocks[OUT_CORE];
    host = &mapping->blocks[HOST_BLOCK];
}

/* "" if the tables verify. The verdict must not depend on threads, or on how many cores fit in memory. */
static const char *verdict(void)
{
    static spk_error err;
    err = (spk_error){0};
    spk_image *image = small_mapping_image(mapping, &err);
    if (image) {
        spk_error other = {0};
        bool same = spk_image_verify(image, mapping->network, &(spk_job){.threads = 1}, &err);
        ck_assert(same == (err.status == SPK_OK));
        ck_assert(verify_within(image, mapping->network, 1, &(spk_job){.threads = 2}, &other) == same);
        ck_assert_str_eq(other.message, err.message);
        ck_assert(spk_image_verify(image, mapping->network, &(spk_job){.threads = 1}, NULL) == same);
    }
    spk_image_free(image);
    return err.message;
}

#define CAUGHT(change, message)                                                                              \
    do {                                                                                                     \
        reset();                                                                                             \
        change;                                                                                              \
        ck_assert_str_eq(verdict(), message);                                                                \
    } while (0)
#define ACCEPTED(change) CAUGHT(change, "")

static population *network_population(uint32_t index)
{
    return &mapping->network->populations.items[index];
}

static projection *network_projection(uint32_t index)
{
    return &mapping->network->projections.items[index];
}

START_TEST(split_weights_shared_lists_and_empty_compartments_are_legal)
{
    ACCEPTED((void)0);
}
END_TEST

START_TEST(a_changed_weight_is_caught)
{
    CAUGHT(SET_WORD(hidden, 1, 2, 6, 1, 4, 0, 6, 3, 8, -5, 8),
           "\"in\" neuron 1 (\"\"b\"\\x0a\") to \"hidden\" neuron 1 on core 0:0, delay 0: "
           "the image delivers weight -5, the network -4");
    CAUGHT(network_projection(0)->weights[5] = 1,
           "\"in\" neuron 2 (\"\xc3\xa9\") to \"hidden\" neuron 1 on core 0:0, delay 0: "
           "the image delivers weight 0, the network 1");
    CAUGHT(out->formats[1].weight_exp++, "\"out\" neuron 2 to \"out\" neuron 2 on core 1:5, delay 0: the "
                                         "image delivers weight -8, the network -4");
    CAUGHT(SET_WORD(hidden, 3, 1, 6, 1, 4, 0, 6, -99, 8),
           "\"hidden\" neuron 0 to \"hidden\" neuron 0 on core 0:0, delay 0: "
           "the image delivers weight -99, the network -100");
}
END_TEST

START_TEST(changes_that_cancel_in_a_sum_are_caught)
{
    CAUGHT(SET_WORD(hidden, 0, 2, 6, 1, 4, 0, 6, 2, 8, 1, 8),
           "\"in\" neuron 0 (\"a\") to \"hidden\" neuron 0 on core 0:0, delay 0: "
           "the image delivers weight 2, the network 1");
}
END_TEST

START_TEST(a_changed_delay_is_caught)
{
    CAUGHT(SET_WORD(out, 0, 2, 6, 1, 4, 1, 6, 0, 2, 9, 4, 0, 4, 2, 2, 7, 4, 3, 4),
           "\"hidden\" neuron 0 to \"out\" neuron 0 on core 1:5, delay 2: the image delivers weight 0, the "
           "network 7");
    CAUGHT(network_projection(1)->delays[4] = 41, "\"hidden\" neuron 1 to \"out\" neuron 2 on core 1:5, "
                                                  "delay 40: the image delivers weight 0, the network 6");
}
END_TEST

START_TEST(a_changed_axon_is_caught)
{
    CAUGHT(hidden->output_axons[1].axon = 1, "\"hidden\" neuron 0 to \"out\" neuron 2 on core 1:5, delay 0: "
                                             "the image delivers weight 0, the network 9");
    CAUGHT(hidden->neurons[1].axon_count = 1, "\"hidden\" neuron 1 to \"out\" neuron 1 on core 1:5, delay "
                                              "10: the image delivers weight 0, the network 3");
    CAUGHT(out->neurons[0].atom = 2, "\"out\" neuron 2 to \"out\" neuron 2 on core 1:5, delay 0: the image "
                                     "delivers weight 0, the network -4");
    CAUGHT(hidden->input_axons[2].base = 0,
           "\"hidden\" neuron 1 to \"hidden\" neuron 0 on core 0:0, delay 0: "
           "the image delivers weight -100, the network 0");
    CAUGHT((out->output_axons[1] = out->output_axons[0],
            out->core.output_axon_count = out->neurons[2].axon_count = 2),
           "\"out\" neuron 0 to \"out\" neuron 0 on core 1:5, delay 0: the image delivers weight -8, the "
           "network -4");
}
END_TEST

START_TEST(a_changed_neuron_parameter_is_caught)
{
#define AT "\"out\" neuron 2 on core 1:5: the image has "
    CAUGHT(out->profiles[0].threshold++, AT "threshold 513, the network 512");
    CAUGHT(out->profiles[0].current_decay--, AT "current_decay 4094, the network 4095");
    CAUGHT(out->profiles[0].voltage_decay++, AT "voltage_decay 1, the network 0");
    CAUGHT(out->profiles[0].refractory++, AT "refractory 2, the network 1");
    CAUGHT(out->neurons[0].bias++, AT "bias -4, the network -5");
    CAUGHT(out->neurons[0].bias_exp++, AT "bias -10, the network -5");
    CAUGHT(network_population(OUT)->soft_reset = true, AT "hard reset, the network soft");
#undef AT
}
END_TEST

START_TEST(a_missing_or_misplaced_neuron_is_caught)
{
    CAUGHT(out->neurons[1].neuron = 0, "\"out\" neuron 0 on core 1:5: the image has bias 10, the network 0");
    CAUGHT(host->neurons[1].neuron = 0,
           "\"in\" neuron 1 (\"\"b\"\\x0a\") is not in the image, where another stands twice");
    CAUGHT(out->core.neuron_count--, "population \"out\" has 3 neurons, but 2 are placed");
    CAUGHT(out->neurons[0].neuron = 3, "core 1:5: holds neuron 3 of \"out\", which has 3");
    CAUGHT(out->neurons[0].neuron = 1, "core 1:5: cannot hold 3 different neurons of \"out\" from 0 to 1");
    CAUGHT(out->neurons[0].population = 3, "core 1:5: holds population 3, but the image has 3");
    CAUGHT(out->neurons[0].population = IN, "core 1:5: holds \"in\", which belongs on the host");
    CAUGHT(host->neurons[0].population = OUT, "host block 0: holds \"out\", which belongs on a core");
}
END_TEST

static void assert_refused(spk_image *image, const char *message)
{
    spk_error err;
    ck_assert(!spk_image_verify(image, mapping->network, NULL, &err));
    ck_assert_int_eq(err.status, SPK_MISMATCH);
    ck_assert_str_eq(err.message, message);
    reset();
}

START_TEST(another_network_is_caught)
{
    reset();
    spk_image *image = small_mapping_image(mapping, NULL);
    network_population(OUT)->size++;
    assert_refused(image, "population \"out\": the image has 3 neurons, the network 4");
    network_population(OUT)->host = true;
    assert_refused(image, "population \"out\": it is on the host only in the network");
    network_population(IN)->names[0][0] = 'z';
    assert_refused(image, "population \"in\": the image names neuron 0 \"a\", the network \"z\"");
    network_population(OUT)->name[0] = 'O';
    assert_refused(image, "the image has no population \"Out\"");
    spk_network_free(mapping->network);
    mapping->network = spk_network_create(NULL, NULL);
    assert_refused(image, "the network has no population \"in\"");
    spk_image_free(image);
}
END_TEST

static void add_input_axons(small_block *block, uint32_t total, spk_axon_type type)
{
    while (block->core.input_axon_count < total)
        block->input_axons[block->core.input_axon_count++] = (spk_input_axon){.length = 1, .type = type};
}

static void add_output_axons(small_block *block, uint32_t count, spk_output_axon axon)
{
    while (count--)
        block->output_axons[block->core.output_axon_count++] = axon;
}

static void add_formats(small_block *block, uint32_t total)
{
    while (block->core.format_count < total)
        block->formats[block->core.format_count++] = block->formats[0];
}

static void add_profiles(small_block *block, uint32_t total, uint32_t threshold_step, uint16_t decay_step)
{
    for (; block->core.profile_count < total; block->core.profile_count++) {
        spk_profile *added = &block->profiles[block->core.profile_count];
        *added = added[-1];
        added->threshold += threshold_step;
        added->voltage_decay += decay_step;
    }
}

START_TEST(each_resource_may_be_full_but_no_more)
{
    ACCEPTED(out->core.word_count = 16384);
    CAUGHT(out->core.word_count = 16385, "core 1:5: synapse memory: needs 16385, over the limit of 16384");
    ACCEPTED(add_input_axons(out, 4096, SPK_POP32));
    CAUGHT(add_input_axons(out, 4097, SPK_POP32),
           "core 1:5: input axons: needs 4097, over the limit of 4096");
    ACCEPTED(add_formats(out, 15));
    CAUGHT(add_formats(out, 16), "core 1:5: synapse formats: needs 16, over the limit of 15");
    ACCEPTED(add_profiles(out, 8, 1, 0));
    CAUGHT(add_profiles(out, 9, 1, 0), "core 1:5: thresholds: needs 9, over the limit of 8");
    ACCEPTED(add_profiles(out, 32, 0, 1));
    CAUGHT(add_profiles(out, 33, 0, 1), "core 1:5: neuron profiles: needs 33, over the limit of 32");
    ACCEPTED(add_profiles(hidden, 16, 0, 1));
    CAUGHT(add_profiles(hidden, 17, 0, 1), "core 0:0: neuron profiles: needs 34, over the limit of 32");
}
END_TEST

START_TEST(an_axon_to_another_chip_takes_one_more_slot)
{
    const spk_output_axon near = {.chip = 1, .core = 5}, far = {.type = SPK_POP32};
    ACCEPTED(add_output_axons(out, 4094, near));
    CAUGHT(add_output_axons(out, 4095, near), "core 1:5: output slots: needs 4097, over the limit of 4096");
    ACCEPTED(add_output_axons(out, 1364, far));
    CAUGHT(add_output_axons(out, 1365, far), "core 1:5: output slots: needs 4097, over the limit of 4096");
}
END_TEST

START_TEST(a_core_must_be_on_the_board_once)
{
    CAUGHT(out->core.core = 128, "core 1:128 is not on a board of 16384 chips with 128 cores each");
    CAUGHT(out->core.chip = out->core.core = 0, "core 0:0 stands twice, or out of order");
    CAUGHT(out->core.delay_bits = 2, "core 1:5: 2 delay bits are outside 3 to 6");
    CAUGHT(out->core.delay_bits = 7, "core 1:5: 7 delay bits are outside 3 to 6");
}
END_TEST

START_TEST(the_limits_are_those_of_the_images_chip)
{
    static const spk_site dead[] = {{1, 5}};
    CAUGHT((mapping->chip.dead_cores = dead, mapping->chip.dead_core_count = 1), "core 1:5 is dead");
    CAUGHT((mapping->chip.mesh_width = mapping->chip.mesh_height = 1),
           "core 1:5 is not on a board of 16384 chips with 4 cores each");
    CAUGHT(mapping->chip.capacity[SPK_WORDS] = 1, "core 0:0: synapse memory: needs 4, over the limit of 1");
    CAUGHT(mapping->chip.compressions = 1 << SPK_RUNLENGTH,
           "core 0:0: formats[0]: the chip has no dense compression");
    CAUGHT(mapping->chip.weight_bits = 1 << 1, "core 0:0: formats[0]: there is no format with 8 weight bits");
    CAUGHT(mapping->chip.axon_types = 1 << SPK_DISCRETE,
           "core 0:0: input_axons[0]: the chip has no pop16 axons");
    CAUGHT((mapping->chip.capacity[SPK_COMPARTMENTS] = 64,
            out->neurons[out->core.neuron_count - 1].compartment = 64),
           "core 1:5: neurons[2]: has compartment 64, but the core has 32");
}
END_TEST

START_TEST(an_illegal_format_is_caught)
{
#define AT "core 1:5: formats[0]"
    CAUGHT(out->formats[0].compression = 2, AT ": there is no compression 2");
    CAUGHT(out->formats[0].sign = 0, AT ".sign: 0 is outside 1 to 3");
    CAUGHT(out->formats[0].weight_bits = 7, AT ": there is no format with 7 weight bits");
    CAUGHT(out->formats[0].weight_bits = 9, AT ".weight_bits: 9 is outside 1 to 8");
    CAUGHT(out->formats[0].weight_exp = -8, AT ".weight_exp: -8 is outside -7 to 7");
    CAUGHT(out->formats[0].delay_bits = 7, AT ".delay_bits: 7 is outside 0 to 6");
    CAUGHT(out->formats[0].index_bits = 5, AT ".index_bits: 5 is outside 6 to 12");
    CAUGHT(out->formats[0].index_bits = 11, AT ": index_bits is 11, but the chip takes 6 to 10");
    CAUGHT(out->formats[0].skip_bits = 1, AT ": 1 skip bits, but run lengths take 2 to 5, and others 0");
    CAUGHT(out->formats[0].index_offset = 16, AT ".index_offset: 16 is outside 0 to 15");
    CAUGHT(out->formats[0].index_mult = 16, AT ".index_mult: 16 is outside 0 to 15");
#undef AT
}
END_TEST

START_TEST(an_illegal_axon_is_caught)
{
    CAUGHT(out->input_axons[0].length = 0, "core 1:5: input_axons[0].length: 0 is outside 1 to 256");
    CAUGHT(out->input_axons[0].length = 257, "core 1:5: input_axons[0].length: 257 is outside 1 to 256");
    CAUGHT(hidden->input_axons[0].base = 2,
           "core 0:0: input_axons[0]: a pop16 axon's base of 2 is no multiple of 4");
    ACCEPTED(add_input_axons(out, 1024, SPK_POP16));
    CAUGHT(add_input_axons(out, 1025, SPK_POP16),
           "core 1:5: input_axons[1024]: a pop16 axon must be among the first 1024");
    CAUGHT(hidden->output_axons[1].core = 6, "core 0:0: sends to core 1:6, which is not there");
    CAUGHT(hidden->output_axons[1].axon = 3,
           "core 0:0: output_axons[1]: names input axon 3 of core 1:5, which has 3");
    CAUGHT(hidden->neurons[1].axon_count = 3,
           "core 0:0: neurons[1]: its 3 axons from 2 on are not among the 4 output axons");
    CAUGHT(out->neurons[0].atom = 1024, "core 1:5: neurons[0].atom: 1024 is outside 0 to 1023");
}
END_TEST

START_TEST(an_illegal_route_is_caught)
{
#define AT "\"hidden\" neuron 0, through input axon 0 of core 1:5: "
    CAUGHT(out->input_axons[0].type = SPK_POP32, AT "a discrete axon meets a pop32 one");
    CAUGHT(hidden->output_axons[1].type = out->input_axons[0].type = SPK_POP32,
           AT "a pop32 axon, but the neuron's first is discrete");
    CAUGHT(out->input_axons[0].length = 6, AT "word 0: a list of 6 words is past the 5 words in use");
    CAUGHT(SET_WORD(out, 0, 1, 6, 1, 4, 1, 6, 0, 2, 0, 4, 15, 4),
           AT "word 0: the list has a delay of 15, over the core's limit of 14");
    CAUGHT(
        (out->formats[0].index_bits = 9, out->input_axons[0].base = 1, SET_WORD(out, 0, 1, 6, 1, 4, 511, 9)),
        AT "the list names compartment 512, but the core has 512");
#undef AT
    CAUGHT(hidden->neurons[0].atom = 1, "\"hidden\" neuron 0, through input axon 1 of core 0:0: "
                                        "atom 1 is over a discrete axon's limit of 0");
    CAUGHT(host->neurons[0].atom = 32, "\"in\" neuron 0 (\"a\"), through input axon 0 of core 0:0: "
                                       "atom 32 is over a pop16 axon's limit of 31");
    CAUGHT(hidden->input_axons[1].base = 1,
           "\"hidden\" neuron 0, through input axon 1 of core 0:0: "
           "a weight reaches compartment 1, the spiking half of a soft-reset pair");
}
END_TEST

START_TEST(an_illegal_neuron_is_caught)
{
    CAUGHT(out->neurons[1].compartment = 1, "core 1:5: neurons[1]: compartment 1 is taken, or out of order");
    CAUGHT(out->neurons[2].compartment = 512,
           "core 1:5: neurons[2]: has compartment 512, but the core has 512");
    CAUGHT(hidden->neurons[1].compartment = 3,
           "core 0:0: neurons[1]: soft reset needs an even compartment, not 3");
    CAUGHT(out->neurons[1].profile = 1, "core 1:5: neurons[1]: has profile 1, but the core has 1");
    CAUGHT(out->neurons[1].bias = -4097, "core 1:5: neurons[1].bias: -4097 is outside -4096 to 4095");
    CAUGHT(out->neurons[1].rate = INFINITY,
           "core 1:5: neurons[1]: its rate of inf is not a finite number from 0 on");
    CAUGHT(hidden->profiles[0].threshold = 32641,
           "core 0:0: profiles[0]: soft reset needs a threshold of at most 32640");
}
END_TEST

static bool stop_after(void *reports_left, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage;
    ck_assert_uint_le(done, total);
    return (*(int *)reports_left)-- > 0;
}

START_TEST(cancelling_never_passes_for_success)
{
    reset();
    spk_image *image = small_mapping_image(mapping, NULL);
    int reports = 0, left = 0;
    spk_error err;
    while (!spk_image_verify(image, mapping->network, &(spk_job){1, stop_after, &left}, &err)) {
        ck_assert_int_eq(err.status, SPK_CANCELLED);
        left = ++reports;
    }
    ck_assert_int_eq(left, 0);
    ck_assert_int_ge(reports, 2 * SMALL_BLOCKS);
    spk_image_free(image);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, split_weights_shared_lists_and_empty_compartments_are_legal);
    tcase_add_test(tests, a_changed_weight_is_caught);
    tcase_add_test(tests, changes_that_cancel_in_a_sum_are_caught);
    tcase_add_test(tests, a_changed_delay_is_caught);
    tcase_add_test(tests, a_changed_axon_is_caught);
    tcase_add_test(tests, a_changed_neuron_parameter_is_caught);
    tcase_add_test(tests, a_missing_or_misplaced_neuron_is_caught);
    tcase_add_test(tests, another_network_is_caught);
    tcase_add_test(tests, each_resource_may_be_full_but_no_more);
    tcase_add_test(tests, an_axon_to_another_chip_takes_one_more_slot);
    tcase_add_test(tests, a_core_must_be_on_the_board_once);
    tcase_add_test(tests, the_limits_are_those_of_the_images_chip);
    tcase_add_test(tests, an_illegal_format_is_caught);
    tcase_add_test(tests, an_illegal_axon_is_caught);
    tcase_add_test(tests, an_illegal_route_is_caught);
    tcase_add_test(tests, an_illegal_neuron_is_caught);
    tcase_add_test(tests, cancelling_never_passes_for_success);
}
