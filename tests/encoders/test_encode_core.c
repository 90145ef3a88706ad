/* encode_lists, as the mapper calls it. */
#include <string.h>

#include "encoders/optimal/optimal.h"
#include "support/random_lists.h"
#include "support/suite.h"

static packed_lists encode(const synapse_list *lists, size_t count, spk_encoder encoder, uint32_t max_formats,
                           pool *owner)
{
    packed_lists packed;
    spk_error err;
    ck_assert_msg(
        encode_lists(
            lists, count,
            (encoder_choice){.chip = spk_chip_default(), .encoder = encoder, .max_formats = max_formats},
            owner, &packed, &err),
        "%s", err.message);
    ck_assert_uint_le(packed.format_count, max_formats);
    assert_packed_exactly(spk_chip_default(), lists, count, &packed);
    return packed;
}

START_TEST(optimal_is_exact_under_any_format_limit)
{
    rng generator = {_i};
    for (int round = 0; round < (_i == LISTS_WILD ? 600 : 28); round++) {
        pool owner = {0};
        size_t count = rng_below(&generator, round % 3 ? 4 : 100);
        unsigned width = 1 + rng_below(&generator, round % 2 ? 1024 : 100);
        synapse_list *lists = random_lists(_i, count, width, &generator, &owner);
        for (size_t i = 0; i < count; i++)
            lists[i].padded_with_previous = rng_below(&generator, 1 + round % 5);
        encode(lists, count, SPK_ENCODER_OPTIMAL, 2 + round % 14, &owner);
        pool_free(&owner);
    }
}

/* Lists of 21 weights take three words in 8 plain bits. The sample is all of lists that need fewer. */
START_TEST(a_padded_group_keeps_the_format_of_its_rare_longest_list)
{
    enum { PADDED = 2000, LENGTH = 21, OTHERS = 200 };
    rng generator = {_i};
    pool owner = {0};
    synapse_list *lists = POOL_NEW(&owner, synapse_list, PADDED + OTHERS);
    memcpy(lists + PADDED, random_lists(LISTS_WILD, OTHERS, 600, &generator, &owner), OTHERS * sizeof *lists);
    for (size_t i = 0; i < PADDED; i++) {
        synapse *synapses = POOL_NEW(&owner, synapse, LENGTH);
        for (int j = 0; j < LENGTH; j++) {
            int weight = 1 + (int)rng_below(&generator, i % 500 == 499 ? 127 : 15);
            synapses[j] =
                (synapse){(int16_t)(rng_below(&generator, 2) ? weight : -weight), (uint16_t)j, 0, 0};
        }
        lists[i] = (synapse_list){synapses, LENGTH, 1, i > 0};
    }
    packed_lists packed = encode(lists, PADDED + OTHERS, SPK_ENCODER_OPTIMAL, SPK_MAX_FORMATS, &owner);
    for (size_t i = 0; i < PADDED; i++)
        ck_assert_uint_le(packed.start[i + 1] - packed.start[i], 3);
    pool_free(&owner);
}

START_TEST(classic_is_exact_and_no_shorter)
{
    rng generator = {_i};
    pool owner = {0};
    enum { COUNT = 60 };
    const synapse_list *lists = random_lists(_i, COUNT, 200, &generator, &owner);
    uint32_t optimal = encode(lists, COUNT, SPK_ENCODER_OPTIMAL, 15, &owner).start[COUNT];
    for (spk_encoder encoder = SPK_ENCODER_SPARSE; encoder <= SPK_ENCODER_DENSE2; encoder++) {
        ck_assert_uint_le(optimal, encode(lists, COUNT, encoder, 15, &owner).start[COUNT]);
        encode(lists, COUNT, encoder, 3, &owner);
    }
    pool_free(&owner);
}

START_TEST(sums_past_a_weights_range_take_several_synapses)
{
    const synapse synapses[] = {{32640, 5, 1, 0}, {32640, 5, 1, 0}, {32640, 5, 1, 0}, {-32767, 6, 0, 0},
                                {-1, 6, 0, 0},    {7, 9, 2, 0},     {-7, 9, 2, 0},    {32767, 1023, 62, 0}};
    pool owner = {0};
    encode(&(synapse_list){synapses, COUNT_OF(synapses), 1, false}, 1, SPK_ENCODER_OPTIMAL, 2, &owner);
    packed_lists packed;
    spk_error err;
    ck_assert(!encode_lists(
        &(synapse_list){synapses, COUNT_OF(synapses), 1, false}, 1,
        (encoder_choice){.chip = spk_chip_default(), .encoder = SPK_ENCODER_OPTIMAL, .max_formats = 1},
        &owner, &packed, &err));
    ck_assert_int_eq(err.status, SPK_NO_FIT);
    encode(&(synapse_list){synapses, 1, 1, false}, 1, SPK_ENCODER_OPTIMAL, 1, &owner);
    pool_free(&owner);
}

START_TEST(a_cores_formats_come_close_to_unlimited_ones)
{
    enum { COUNT = 200 };
    rng generator = {_i};
    pool owner = {0};
    synapse_list *lists = random_lists(_i, COUNT, 200, &generator, &owner);
    uint64_t unlimited = 0;
    for (size_t i = 0, count; i < COUNT; i++) {
        const entry *entries = optimal_encode_alone(lists[i], &owner, &count);
        unlimited += list_words(entries_bits(entries, count));
    }
    ck_assert_uint_le(encode(lists, COUNT, SPK_ENCODER_OPTIMAL, 15, &owner).start[COUNT],
                      unlimited + unlimited / 12);
    pool_free(&owner);
}

START_TEST(padding_is_spent_on_fewer_synapses)
{
    rng generator = {0};
    pool owner = {0};
    /* The first list needs 8 bits for each weight. The second is shorter with patches, but fits without. */
    synapse wide[300];
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        wide[i] =
            (synapse){(int16_t)((i % 2 ? 2 : -2) * (int)(1 + rng_below(&generator, 127))), (uint16_t)i, 0, 0};
    synapse_list lists[] = {{wide, COUNT_OF(wide), 1, false},
                            *random_lists(LISTS_DENSE_EVEN, 1, 200, &generator, &owner)};
    uint32_t words[2];
    for (int padded = 0; padded < 2; padded++) {
        lists[1].padded_with_previous = padded;
        packed_lists packed = encode(lists, 2, SPK_ENCODER_OPTIMAL, 15, &owner);
        words[padded] = packed.start[2] - packed.start[1];
        ck_assert_uint_le(words[padded], packed.start[1]);
    }
    ck_assert_uint_gt(words[1], words[0]);
    pool_free(&owner);
}

START_TEST(classic_keeps_exponents_and_repeats_apart)
{
    const synapse synapses[] = {{-128, 0, 0, -1}, {1016, 0, 3, 2}, {-3, 0, 0, -1},
                                {255, 1, 0, 0},   {-255, 1, 9, 0}, {127, 2, 0, -1}};
    pool owner = {0};
    encode(&(synapse_list){synapses, COUNT_OF(synapses), 2, false}, 1, _i, 15, &owner);
    packed_lists packed;
    spk_error err;
    ck_assert(!encode_lists(&(synapse_list){synapses, COUNT_OF(synapses), 2, false}, 1,
                            (encoder_choice){.chip = spk_chip_default(), .encoder = _i, .max_formats = 3},
                            &owner, &packed, &err));
    ck_assert_int_eq(err.status, SPK_NO_FIT);
    pool_free(&owner);
}

START_TEST(classic_exponent_holds_every_weight_or_names_one)
{
    const struct {
        int16_t weights[2];
        int8_t exponent;
    } cases[] = {{{0, 0}, 0},      {{-256, 254}, 0}, {{-128, 127}, -1},
                 {{-255, 255}, 0}, {{4, 508}, 1},    {{128, -32640}, 7}};
    int8_t exponent;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert(classic_exponent(cases[i].weights, 2, &exponent, NULL));
        ck_assert_int_eq(exponent, cases[i].exponent);
    }
    spk_error err;
    ck_assert(!classic_exponent((const int16_t[]){2, 3, 256, 4}, 4, &exponent, &err));
    ck_assert_ptr_nonnull(strstr(err.message, "weights[2]"));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sums_past_a_weights_range_take_several_synapses);
    tcase_add_loop_test(tests, a_cores_formats_come_close_to_unlimited_ones, 0, LISTS_WILD);
    tcase_add_loop_test(tests, classic_keeps_exponents_and_repeats_apart, SPK_ENCODER_SPARSE,
                        SPK_ENCODER_DENSE2 + 1);
    tcase_add_test(tests, padding_is_spent_on_fewer_synapses);
    tcase_add_test(tests, classic_exponent_holds_every_weight_or_names_one);
    tcase_add_loop_test(tests, optimal_is_exact_under_any_format_limit, 0, LIST_KINDS);
    tcase_add_loop_test(tests, a_padded_group_keeps_the_format_of_its_rare_longest_list, 0, 3);
    tcase_add_loop_test(tests, classic_is_exact_and_no_shorter, 0, LISTS_WILD);
}
