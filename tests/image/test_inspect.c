/* Every figure here was worked out on paper from the image in three_cores(). */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <synpack/synpack.h>

#include "base/numbers.h"
#include "image/build.h"
#include "support/small_image.h"
#include "support/suite.h"

enum { A = IN + 1, B, C };
#define ODD_NAME "</script>\"\x1b[2J"

/* Format 1 is SPARSE with whole signed weights; format 2 is DENSE with weights 0..7 and delays 0..3. */
static const spk_format formats[] = {
    {.compression = SPK_SPARSE, .sign = SPK_MIXED, .weight_bits = 8, .weight_exp = -1, .index_bits = 6},
    {SPK_DENSE, SPK_EXCITATORY, .weight_bits = 3, .weight_exp = -5, .delay_bits = 2, .index_bits = 6},
};
#define HEADER(count, format) ((uint64_t)(count) | (format) << 6)
#define SPARSE(place, index, weight) (((index) | (uint64_t)(uint8_t)(weight) << 6) << (10 + 14 * (place)))
#define DENSE(place, weight, delay) ((uint64_t)((weight) | (delay) << 3) << (16 + 5 * (place)))

static void add(spk_network *network, const spk_population_spec *spec)
{
    ck_assert(spk_network_add_population(network, spec, NULL));
}

static spk_network *populations(void)
{
    static const char *const names[] = {"left", "7", ODD_NAME};
    spk_network *network = spk_network_create("tiny", NULL);
    add(network, &(spk_population_spec){.name = "in", .rank = 1, .shape = {2}, .host = true});
    add(network, &(spk_population_spec){.name = "a", .rank = 1, .shape = {3}, .names = names});
    add(network, &(spk_population_spec){.name = "b", .rank = 2, .shape = {1, 2}});
    add(network, &(spk_population_spec){.name = ODD_NAME, .rank = 1, .shape = {1}});
    return network;
}

#define TABLE(field, count, type, ...)                                                                       \
    .field = (const type[]){__VA_ARGS__}, .count = sizeof((const type[]){__VA_ARGS__}) / sizeof(type)
#define MEMORY(...) TABLE(memory, word_count, uint64_t, __VA_ARGS__)
#define INPUTS(...) TABLE(input_axons, input_axon_count, spk_input_axon, __VA_ARGS__)
#define OUTPUTS(...) TABLE(output_axons, output_axon_count, spk_output_axon, __VA_ARGS__)
#define NEURONS(...) TABLE(neurons, neuron_count, spk_neuron, __VA_ARGS__)
#define ON(on_chip, on_core)                                                                                 \
    .chip = (on_chip), .core = (on_core), .delay_bits = 3, .formats = formats, .format_count = 2,            \
    TABLE(profiles, profile_count, spk_profile, {.threshold = 80, .refractory = 1})

/* in -> a on 0:0 -> b[0] and c on 0:37, which is tile (2, 1), and b[1] on 1:0; b[0] -> a[2].
 * last_list is the memory of 1:0. */
static spk_image *three_cores_with(uint64_t last_list)
{
    const spk_core blocks[] = {
        {ON(0, 0),
         MEMORY(HEADER(3, 2) | DENSE(0, 1, 0) | DENSE(1, 2, 0) | DENSE(2, 3, 1),
                HEADER(1, 1) | SPARSE(0, 1, -20)),
         INPUTS({.length = 1, .type = SPK_POP32}, {.ptr = 1, .length = 1, .base = 1}),
         OUTPUTS({.core = 37}, {.chip = 1}),
         NEURONS({A, 0, .axon_count = 2, .rate = 0.5F},
                 {A, 1, .axon_count = 1, .rate = 0.25F, .compartment = 1},
                 {A, 2, .compartment = 2, .bias = -5})},
        {ON(0, 37), MEMORY(HEADER(2, 1) | SPARSE(0, 0, 7) | SPARSE(1, 1, -7), 0),
         INPUTS({.length = 2, .base = 4}), OUTPUTS({.axon = 1}),
         NEURONS({B, 0, .axon_count = 1, .rate = 0.25F, .compartment = 4},
                 {C, 0, .rate = 1, .compartment = 5})},
        {ON(1, 0), MEMORY(last_list), INPUTS({.length = 1}), NEURONS({B, 1, .rate = 0})},
        {.host = true,
         OUTPUTS({.type = SPK_POP32}),
         NEURONS({IN, 0, .axon_count = 1, .rate = 1}, {IN, 1, .axon_count = 1, .rate = 0.5F, .atom = 1})},
    };
    spk_error err;
    spk_network *network = populations();
    spk_image *image = image_create(network, NULL, 3, 1, &err);
    spk_network_free(network);
    for (uint32_t i = 0; i < COUNT_OF(blocks); i++)
        ck_assert_msg(image_store_core(image, i, &blocks[i], &err), "%s", err.message);
    mapping_facts facts = {.synapses = 10, .lower_bound = 1, .binding = {SPK_INPUT_AXONS, 1, 2}};
    ck_assert_msg(image_finish(image, &facts, &err), "%s", err.message);
    return image;
}

static spk_image *three_cores(void)
{
    return three_cores_with(HEADER(2, 1) | SPARSE(0, 0, 9) | SPARSE(1, 3, 0));
}

/* Each test shows this image into this buffer. */
static spk_image *image;
static collected output;
static spk_error err;

static void set_up(void)
{
    image = three_cores();
}

static void tear_down(void)
{
    spk_image_free(image);
    pool_free(&output.memory);
    output = (collected){0};
}

static spk_sink fresh_sink(void)
{
    output.bytes.count = 0;
    return collect_into(&output);
}

#define assert_shows(text)                                                                                   \
    ck_assert_msg(strstr(output.bytes.items, text), "no \"%s\" in %.3000s", text, output.bytes.items)
#define assert_near(value, expected) ck_assert_double_eq_tol(value, expected, 1e-9)

/* expected has ' for ". */
static void assert_member(const char *key, const char *expected)
{
    char text[1000];
    snprintf(text, sizeof text, "%s", expected);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *whole = json_loads(output.bytes.items, JSON_REJECT_DUPLICATES, NULL);
    json_t *wanted = json_loads(text, JSON_DECODE_ANY, NULL);
    ck_assert_msg(json_equal(json_object_get(whole, key), wanted), "\"%s\" differs in %.3000s", key,
                  output.bytes.items);
    json_decref(whole);
    json_decref(wanted);
}

START_TEST(the_summary_says_whether_it_fits_and_why)
{
    ck_assert(spk_image_show_summary(image, SPK_SHOW_BRIEF, fresh_sink(), NULL));
    ck_assert_str_eq(output.bytes.items,
                     "tiny fits on 3 cores of 2 chips.\n"
                     "The lower bound is 1 core, set by compartments; this mapping is limited by "
                     "input axons for the projection from \"in\" to \"a\"; fewer sources to a neuron, or "
                     "more local wiring, would help. Population b takes the most, 1.5 cores.\n");
    ck_assert(spk_image_show_summary(image, SPK_SHOW_TEXT, fresh_sink(), NULL));
    assert_shows("6 neurons, 10 synapses, 32 bits per synapse\n");
    assert_shows("6 messages when every neuron fires once, 17% of them between chips\n");
    assert_shows("5 / 49,152");
    ck_assert(spk_image_show_summary(image, SPK_SHOW_JSON, fresh_sink(), NULL));
    assert_member("answer", "'tiny fits on 3 cores of 2 chips.'");
    assert_member("binding", "'input axons'");
    assert_member("bits_per_synapse", "32.0");
    assert_shows("{\"name\": \"b\", \"size\": 2, \"shape\": [1, 2], \"host\": false, \"cores\": 2}");
}
END_TEST

START_TEST(traffic_follows_x_then_y_at_the_rates_of_the_image)
{
    spk_traffic traffic;
    ck_assert(spk_image_traffic(image, NULL, &(spk_job){.threads = 1 + _i}, &traffic, NULL));
    ck_assert_int_eq(traffic.rates, SPK_RATES_OF_IMAGE);
    assert_near(traffic.spikes, 3.5);
    assert_near(traffic.messages, 3);
    assert_near(traffic.off_chip_messages, 0.5);
    assert_near(traffic.hops, 0.75 * 3 + 0.25 * 3);
    assert_near(traffic.synaptic_operations, 3.75 + 1.5 + 1);
    assert_near(traffic.synapse_pj, 6.25 * 23.6);
    assert_near(traffic.neuron_pj, 6 * 72.8 + 2 * 69.3);
    assert_near(traffic.mesh_pj, 1.5 * 111 + 2 * 3.0 + 1 * 4.2);
    assert_near(traffic.energy_pj, 899.6);
    assert_near(traffic.step_ns, 1800 + 2 * 9.7 + 1.25 * 30 + 0.25 * 5.1);
    assert_near(traffic.work_ns, 6 * 9.7 + 2 * 30 + 1.5 * 5.1);

    ck_assert(spk_image_show_traffic(image, &traffic, SPK_SHOW_JSON, fresh_sink(), NULL));
    assert_member("busiest_link", "{'chip': 0, 'from': [2, 0], 'to': [2, 1], 'messages': 0.75, 'ns': 4.875}");
    assert_member("busiest_core", "{'chip': 0, 'core': 37, 'synaptic_operations': 1.5, 'ns': 58.175}");
    ck_assert(spk_image_show_traffic(image, &traffic, SPK_SHOW_TEXT, fresh_sink(), NULL));
    assert_shows("estimated 900 pJ");
    assert_shows(
        "set by what core 0:37 updates and sends, and is 1.01 times the 1.84 µs of even work on 3 cores");
    assert_shows("at the rates that the network was mapped with");
    assert_shows("chip 0, tile (2, 0) to (2, 1): 0.75 messages");
    traffic.busiest_core = 3;
    ck_assert(!spk_image_show_traffic(image, &traffic, SPK_SHOW_TEXT, fresh_sink(), NULL));
}
END_TEST

START_TEST(the_rates_of_the_caller_replace_those_of_the_image)
{
    double silent[3] = {0}, b[] = {2, 0};
    const double *rates[] = {[IN] = silent, [A] = silent, [B] = b, [C] = NULL};
    spk_traffic traffic;
    ck_assert(spk_image_traffic(image, rates, NULL, &traffic, NULL));
    ck_assert_int_eq(traffic.rates, SPK_RATES_OF_CALLER);
    assert_near(traffic.spikes, 3);
    assert_near(traffic.synaptic_operations, 2);
    assert_near(traffic.neuron_pj, 6 * 72.8 + 3 * 69.3); /* a neuron is updated once, whatever its rate */
    ck_assert_mem_eq(&traffic.busiest_link, (&(spk_link){.from_y = 1}), sizeof(spk_link));

    const double wrong[] = {-1, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        b[1] = wrong[i];
        ck_assert(!spk_image_traffic(image, rates, NULL, &traffic, &err));
        ck_assert_ptr_nonnull(strstr(err.message, "b[1] has the rate"));
    }
}
END_TEST

START_TEST(a_core_shows_each_synapse_at_its_word_and_bit)
{
    ck_assert(spk_image_show_core(image, 0, SPK_SHOW_TEXT, fresh_sink(), NULL));
    assert_shows("  list at word 0, 1 word: input axon 0, atom 0, base 0\n"
                 "         0    0  entry: format 2, dense from index 0, 3 synapses in 31 bits\n"
                 "         0   16            0       1      0  a[0] \"left\"\n"
                 "         0   21            1       2      0  a[1] \"7\"\n"
                 "         0   26            2       3      1  a[2] ");
    assert_shows("  list at word 1, 1 word: input axon 1, atom 0, base 1\n"
                 "         1    0  entry: format 1, sparse, 1 synapse in 24 bits\n"
                 "         1   10            2     -20      0  a[2] ");
    ck_assert(spk_image_show_core(image, 2, SPK_SHOW_BRIEF, fresh_sink(), NULL));
    ck_assert_str_eq(output.bytes.items, "Core 1:0 uses <1% of its compartments, and holds 1 neuron of b.\n");
    ck_assert(!spk_image_show_core(image, 3, SPK_SHOW_TEXT, fresh_sink(), &err));
    ck_assert_str_eq(err.message, "no core has the index 3: the image has 3 cores");
}
END_TEST

START_TEST(every_bit_of_a_core_is_charged_to_one_population)
{
    ck_assert(spk_image_show_core(image, 0, SPK_SHOW_JSON, fresh_sink(), NULL));
    assert_member("populations", "[{'population': 'a', 'neurons': 3, 'bits': {'weights': 17, 'indices': 12, "
                                 "'delays': 6, 'headers': 32, 'padding': 61}}]");
    ck_assert(spk_image_show_core(image, 1, SPK_SHOW_JSON, fresh_sink(), NULL));
    assert_member("lists",
                  "[{'word': 0, 'words': 1, 'input_axon': 0, 'atom': 0, 'base': 4, 'entries': ["
                  "{'word': 0, 'bit': 0, 'bits': 38, 'format': 1, 'prefix': 0, 'compartments': [4, 5], "
                  "'weights': [7, -7], 'delays': [0, 0]}]}]");
    assert_shows("{\"weights\": 8, \"indices\": 6, \"delays\": 0, \"headers\": 0, \"padding\": 0}");
    assert_shows("{\"weights\": 8, \"indices\": 6, \"delays\": 0, \"headers\": 16, \"padding\": 84}");
}
END_TEST

START_TEST(memory_is_little_endian_in_binary_and_a_word_a_line_in_hex)
{
    spk_core *core = spk_image_load_core(image, 0, NULL);
    ck_assert(spk_core_write_memory(core, SPK_MEMORY_HEX, fresh_sink(), NULL));
    ck_assert_str_eq(output.bytes.items, "000000002c410083\n0000000000ec0441\n");
    ck_assert(spk_core_write_memory(core, SPK_MEMORY_BINARY, fresh_sink(), NULL));
    ck_assert_uint_eq(output.bytes.count, 16);
    ck_assert_mem_eq(output.bytes.items, "\x83\0\x41\x2c\0\0\0\0\x41\x04\xec\0\0\0\0\0", 16);
    spk_core_free(core);
}
END_TEST

START_TEST(a_spike_is_traced_to_every_target)
{
    ck_assert(spk_image_show_targets(image, A, 0, SPK_SHOW_TEXT, fresh_sink(), NULL));
    assert_shows("a[0] \"left\" lives on core 0:0, compartment 0, and its spike sends 2 messages.\n");
    assert_shows("output axon 0 (discrete, atom 0) -> core 0:37, 3 hops\n"
                 "  input axon 0 (ptr 0, length 2, base 4) -> list at word 0\n");
    assert_shows("4       7      0  b[0]\n");
    assert_shows("core 1:0, on another chip\n");
    assert_shows("3       0      0  (no neuron)\n");

    ck_assert(spk_image_show_targets(image, IN, 1, SPK_SHOW_JSON, fresh_sink(), NULL));
    assert_member("answer", "'in[1] lives on the host, and its spike sends 1 message.'");
    assert_member("chip", "null");
    assert_member(
        "messages",
        "[{'output_axon': 0, 'type': 'pop32', 'chip': 0, 'core': 0, 'input_axon': 0, 'ptr': 0, "
        "'length': 1, 'base': 0, 'word': 1, 'entries': [{'word': 1, 'bit': 0, 'bits': 24, 'format': 1, "
        "'prefix': 0, 'compartments': [1], 'weights': [-20], 'delays': [0], "
        "'targets': [{'population': 'a', 'neuron': 1, 'name': '7'}]}]}]");
    ck_assert(spk_image_show_targets(image, A, 0, SPK_SHOW_JSON, fresh_sink(), NULL));
    assert_member("name", "'left'");
}
END_TEST

START_TEST(a_shared_list_feeds_a_neuron_only_from_the_right_base)
{
    const spk_job job = {.threads = 1 + _i};
    ck_assert(spk_image_show_sources(image, A, 2, SPK_SHOW_JSON, fresh_sink(), &job, NULL));
    assert_member("sources",
                  "[{'population': 'in', 'neuron': 0, 'chip': null, 'core': null, 'output_axon': 0, "
                  "'input_axon': 0, 'atom': 0, 'list': 0, 'word': 0, 'bit': 26, 'weight': 3, 'delay': 1}, "
                  "{'population': 'b', 'neuron': 0, 'chip': 0, 'core': 37, 'output_axon': 0, "
                  "'input_axon': 1, 'atom': 0, 'list': 1, 'word': 1, 'bit': 10, 'weight': -20, 'delay': 0}]");
    ck_assert(spk_image_show_sources(image, B, 0, SPK_SHOW_TEXT, fresh_sink(), &job, NULL));
    assert_shows("b[0] lives on core 0:37, compartment 4, and is fed by 2 neurons through 2 synapses.\n");
    assert_shows("7      0  a[1] \"7\"\n");
    ck_assert(spk_image_show_sources(image, IN, 0, SPK_SHOW_TEXT, fresh_sink(), &job, NULL));
    ck_assert_str_eq(output.bytes.items,
                     "in[0] lives on the host, and is fed by 0 neurons through 0 synapses.\n");
}
END_TEST

START_TEST(a_missing_core_or_neuron_gets_the_valid_range)
{
    uint32_t neuron, index;
    ck_assert(!spk_image_find_core(image, 0, 5, &index, &err));
    ck_assert_str_eq(err.message, "there is no core 0:5; chip 0 has the cores 0, 37");
    ck_assert(spk_image_find_named_neuron(image, A, "7", &neuron, NULL));
    ck_assert_uint_eq(neuron, 1);
    ck_assert(!spk_image_find_named_neuron(image, B, "left", &neuron, &err));
    ck_assert_str_eq(err.message,
                     "population \"b\" has no neuron \"left\": its neurons are 0 to 1, without names");
    ck_assert(!spk_image_find_named_neuron(image, 4, "left", &neuron, &err));
    ck_assert(!spk_image_show_targets(image, A, 3, SPK_SHOW_TEXT, fresh_sink(), &err));
    ck_assert_ptr_nonnull(strstr(err.message, "0 to 2"));
    ck_assert(!spk_image_show_sources(image, 4, 0, SPK_SHOW_TEXT, fresh_sink(), NULL, &err));
}
END_TEST

START_TEST(names_stay_text_on_a_terminal_and_in_the_report)
{
    ck_assert(spk_image_show(image, _i, fresh_sink(), NULL, NULL));
    assert_shows("holds 2 neurons: 1 of b, 1 of </script>\"\\x1b[2J.\n");
    ck_assert_ptr_null(strchr(output.bytes.items, '\x1b'));
    ck_assert_int_eq(strstr(output.bytes.items, "in[1]\n") == NULL, _i);

    ck_assert(spk_image_write_report(image, NULL, fresh_sink(), NULL, NULL));
    assert_shows("\\u003c/script>");
    ck_assert_ptr_null(strstr(output.bytes.items, "</script>\\\""));
    assert_shows("[0, 0, 1, 0, 0.75]");
    assert_shows("\"targets\": {\"count\": 2, \"heaviest\": [[1, 0.75], [2, 0.5]]}");
}
END_TEST

START_TEST(words_that_are_no_list_are_flagged_and_never_priced)
{
    spk_image_free(image);
    image = three_cores_with(HEADER(1, 9));
    ck_assert(spk_image_show_core(image, 2, SPK_SHOW_TEXT, fresh_sink(), NULL));
    assert_shows("neither list nor padding: 1 word\n");
    spk_traffic traffic;
    ck_assert(!spk_image_traffic(image, NULL, NULL, &traffic, &err));
    ck_assert_str_eq(err.message, "core 1:0: a[0] \"left\" sends to word 0, where no list starts");
    ck_assert(!spk_image_show_targets(image, A, 0, SPK_SHOW_JSON, fresh_sink(), &err));
    ck_assert_ptr_nonnull(strstr(err.message, "core 1:0: word 0, bit 0: an entry has format 9"));
    ck_assert(!spk_image_show_sources(image, B, 1, SPK_SHOW_TEXT, fresh_sink(), NULL, &err));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_summary_says_whether_it_fits_and_why);
    tcase_add_loop_test(tests, traffic_follows_x_then_y_at_the_rates_of_the_image, 0, 3);
    tcase_add_test(tests, the_rates_of_the_caller_replace_those_of_the_image);
    tcase_add_test(tests, a_core_shows_each_synapse_at_its_word_and_bit);
    tcase_add_test(tests, every_bit_of_a_core_is_charged_to_one_population);
    tcase_add_test(tests, memory_is_little_endian_in_binary_and_a_word_a_line_in_hex);
    tcase_add_test(tests, a_spike_is_traced_to_every_target);
    tcase_add_loop_test(tests, a_shared_list_feeds_a_neuron_only_from_the_right_base, 0, 3);
    tcase_add_test(tests, a_missing_core_or_neuron_gets_the_valid_range);
    tcase_add_loop_test(tests, names_stay_text_on_a_terminal_and_in_the_report, 0, 2);
    tcase_add_test(tests, words_that_are_no_list_are_flagged_and_never_priced);
}
