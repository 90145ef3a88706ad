/* The public calls that encode lists and merge formats. */
#include "support/list_specs.h"
#include "support/random_lists.h"
#include "support/suite.h"

static spk_list *encode(spk_list_spec spec, spk_encoder encoder)
{
    spk_error err;
    spk_list *list = spk_list_encode(&spec, encoder, &err);
    ck_assert_msg(list, "%s", err.message);
    return list;
}

#define ASSERT_ENTRIES(list, member, ...)                                                                    \
    ASSERT_EACH((list)->entries, (list)->entry_count, member, __VA_ARGS__)
#define ASSERT_SYNAPSES(entry, member, ...)                                                                  \
    ASSERT_EACH((entry).synapses, (entry).synapse_count, member, __VA_ARGS__)

START_TEST(each_classic_encoder_cuts_by_its_rule)
{
    spk_list_spec spec = {.ids = INTS(10, 11, 13, 44, 69, 70, 102),
                          .weights = INTS(2, 4, 6, 8, 10, 12, 14),
                          .kernel_ids = INTS(1, 2, 3, 4, 5, 6, 7)};
    spk_list *list = encode(spec, SPK_ENCODER_SPARSE);
    ASSERT_ENTRIES(list, .bits, 10 + 7 * (7 + 8));
    ASSERT_SYNAPSES(list->entries[0], .index, 10, 11, 13, 44, 69, 70, 102);
    spk_list_free(list);

    list = encode(spec, SPK_ENCODER_RUNLENGTH);
    ASSERT_ENTRIES(list, .prefix, 10, 102);
    ASSERT_ENTRIES(list, .bits, 16 + 6 * (5 + 8), 17 + 2 + 8);
    ASSERT_SYNAPSES(list->entries[0], .index, 0, 1, 2, 31, 25, 1);
    ck_assert_int_eq(list->words, 2);
    spk_list_free(list);

    list = encode(spec, SPK_ENCODER_DENSE1);
    ASSERT_ENTRIES(list, .prefix, 10, 13, 44, 69, 102);
    ASSERT_ENTRIES(list, .format.index_bits, 6, 6, 6, 7, 7);
    spk_list_free(list);

    list = encode(spec, SPK_ENCODER_DENSE2);
    ASSERT_ENTRIES(list, .synapse_count, 60, 33);
    spk_list_free(list);

    spec.max_entry_synapses = 4;
    list = encode(spec, SPK_ENCODER_DENSE2);
    ASSERT_ENTRIES(list, .prefix, 10, 44, 69, 102);
    ASSERT_SYNAPSES(list->entries[0], .weight, 2, 4, 0, 6);
    ASSERT_SYNAPSES(list->entries[0], .kernel_id, 1, 2, 0, 3);
    spk_list_free(list);
}

START_TEST(a_shared_sign_splits_the_delays_with_the_weights)
{
    spk_list_spec spec = {.ids = INTS(0, 1, 2, 3),
                          .weights = INTS(-255, 0, -1, 255),
                          .delays = INTS(1, 2, 3, 4),
                          .shared_sign = true,
                          .delay_bits = 3,
                          .index_offset = 5,
                          .index_mult = 1,
                          .weight_exp = 2,
                          .soft_reset = true};
    spk_list *list = encode(spec, SPK_ENCODER_SPARSE);
    ASSERT_ENTRIES(list, .format.sign, SPK_EXCITATORY, SPK_INHIBITORY);
    ASSERT_ENTRIES(list, .format.weight_exp, 2, 2);
    ASSERT_ENTRIES(list, .soft_reset, true, true);
    ASSERT_SYNAPSES(list->entries[0], .delay, 2, 4);
    ASSERT_SYNAPSES(list->entries[1], .delay, 1, 3);
    ASSERT_SYNAPSES(list->entries[1], .weight, -1020, -4);
    ASSERT_SYNAPSES(list->entries[1], .compartment, 5, 9);
    spk_list_free(list);
}

START_TEST(an_empty_list_takes_one_word)
{
    spk_array none = {.type = SPK_INT32, .rank = 1};
    spk_list *list = encode((spk_list_spec){.ids = none, .weights = none}, _i);
    ck_assert(list->entry_count == 0 && list->bits == 0 && list->words == 1);
    spk_list_free(list);
}

START_TEST(optimal_sorts_and_sums_its_ids)
{
    spk_list *list = encode((spk_list_spec){.ids = INTS(2, 0, 1, 2, 5, 5, 9),
                                            .weights = INTS(1, 3, 3, 2, 7, -7, 0),
                                            .kernel_ids = INTS(7, 8, 9, 6, 0, 0, 0),
                                            .weight_bits = 7},
                            SPK_ENCODER_OPTIMAL);
    ASSERT_ENTRIES(list, .bits, 16 + 3 * 2);
    ASSERT_SYNAPSES(list->entries[0], .weight, 3, 3, 3);
    ASSERT_SYNAPSES(list->entries[0], .kernel_id, 8, 9, 6);
    spk_list_free(list);
}

START_TEST(a_bad_list_is_refused_by_its_element)
{
    spk_array two = INTS(0, 2), huge = {two.data, SPK_INT32, 1, {65537}},
              square = {two.data, SPK_INT32, 2, {1, 2}};
    const struct {
        spk_list_spec spec;
        const char *message;
    } cases[] = {
        {{.ids = INTS(3, 1), .weights = two}, "ids[1]: 1 comes after 3"},
        {{.ids = INTS(3, 3), .weights = two}, "ids[1]: 3 repeats"},
        {{.ids = INTS(-1, 3), .weights = two}, "ids[0]: -1"},
        {{.ids = INTS(0, 1024), .weights = two}, "ids[1]: 1024"},
        {{.ids = INTS(0, 511), .weights = two, .index_offset = 2, .index_mult = 1},
         "ids[1]: 511 names compartment 1024"},
        {{.ids = huge, .weights = two}, "ids: 65537 are over the limit of 65536"},
        {{.ids = square, .weights = two}, "ids: needs one axis"},
        {{.weights = two}, "ids: missing"},
        {{.ids = two, .weights = INTS(2)}, "weights[1]: missing"},
        {{.ids = two, .weights = two, .delays = INTS(0, 0, 0)}, "delays[2]: has no id"},
        {{.ids = two, .weights = two, .kernel_ids = INTS(0)}, "kernel_ids[1]: missing"},
        {{.ids = two, .weights = INTS(2, 3)}, "weights[1]: 3 does not fit 8 weight bits with mixed signs"},
        {{.ids = two, .weights = INTS(2, 3), .weight_exp = -1}, "weights[1]: 3 does not fit"},
        {{.ids = two, .weights = INTS(-256, 256)}, "weights[1]: 256 does not fit"},
        {{.ids = two, .weights = INTS(255, -256), .shared_sign = true}, "weights[1]: -256 does not fit"},
        {{.ids = two, .weights = INTS(16, 8), .shared_sign = true, .weight_bits = 4},
         "weights[1]: 8 does not fit 4"},
        {{.ids = two, .weights = INTS(2, -256), .weight_exp = 7}, "weights[1]: -256 at exponent 7 is -32768"},
        {{.ids = two, .weights = two, .delays = two}, "delays[1]: 2 is over the limit of 0"},
        {{.ids = two, .weights = two, .delays = INTS(6, 7), .delay_bits = 3},
         "delays[1]: 7 is over the limit of 6"},
        {{.ids = two, .weights = two, .delays = INTS(62, 63), .delay_bits = 6}, "delays[1]: 63"},
        {{.ids = two, .weights = two, .delay_bits = 2}, "delay_bits:"},
        {{.ids = two, .weights = two, .weight_bits = 7}, "weight_bits:"},
        {{.ids = two, .weights = two, .index_mult = 16}, "index_mult:"},
        {{.ids = two, .weights = two, .index_offset = 256}, "index_offset:"},
        {{.ids = two, .weights = two, .weight_exp = -8}, "weight_exp:"},
        {{.ids = two, .weights = two, .max_entry_synapses = 61}, "max_entry_synapses:"},
    };
    spk_error err;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refusal(spk_list_encode(&cases[i].spec, SPK_ENCODER_DENSE1, &err), &err, SPK_BAD_INPUT,
                       cases[i].message);
    spk_list_spec specs[] = {
        {.ids = two, .weights = two}, {.ids = two, .weights = two, .soft_reset = true}, {.ids = two}};
    assert_refusal(spk_list_encode(specs, 5, &err), &err, SPK_BAD_INPUT, "encoder:");
    assert_refusal(spk_lists_encode(specs, 1, SPK_ENCODER_SPARSE, 16, &err), &err, SPK_BAD_INPUT,
                   "max_formats:");
    assert_refusal(spk_lists_encode(specs, 3, SPK_ENCODER_SPARSE, 0, &err), &err, SPK_BAD_INPUT,
                   "lists[2].weights: missing");
    assert_refusal(spk_lists_encode(specs, 2, SPK_ENCODER_OPTIMAL, 0, &err), &err, SPK_BAD_INPUT,
                   "lists[1].soft_reset:");
    assert_refusal(spk_lists_encode(specs, 2, SPK_ENCODER_SPARSE, 1, &err), &err, SPK_NO_FIT,
                   "the synapse formats do not merge");
}

static spk_list_spec spec_of(synapse_list list, pool *owner)
{
    int32_t *ids = POOL_NEW(owner, int32_t, 3 * list.count), *weights = ids + list.count,
            *delays = weights + list.count;
    for (uint32_t i = 0; i < list.count; i++) {
        ids[i] = list.synapses[i].compartment;
        weights[i] = MAX(MIN(list.synapses[i].weight, SPK_MAX_WEIGHT), -SPK_MAX_WEIGHT);
        delays[i] = list.synapses[i].delay;
    }
    return (spk_list_spec){.ids = {ids, SPK_INT32, 1, {list.count}},
                           .weights = {weights, SPK_INT32, 1, {list.count}},
                           .delays = {delays, SPK_INT32, 1, {list.count}}};
}

/* Lays the list out and decodes it: the same synapses must come back, in the bits that were priced. */
static void assert_round_trip(const spk_list_spec *spec, const spk_list *list)
{
    static int32_t owed[SPK_MAX_COMPARTMENTS][SPK_MAX_DELAY + 1],
        zeros[SPK_MAX_COMPARTMENTS][SPK_MAX_DELAY + 1];
    const int32_t *ids = spec->ids.data, *weights = spec->weights.data, *delays = spec->delays.data;
    for (size_t i = 0; i < spec->ids.shape[0]; i++)
        owed[ids[i]][delays[i]] += weights[i];
    uint32_t bits = 0;
    for (const spk_entry *e = list->entries; e < list->entries + list->entry_count; e++) {
        /* An entry at a time, since a list alone may have more formats than a core. */
        spk_synapse_group group = {1, &(spk_list){.entry_count = 1, .entries = e}};
        spk_layout *layout =
            spk_partition_lay_out(&(spk_partition){.synapse_group_count = 1, .synapse_groups = &group}, NULL);
        spk_list *decoded = layout ? spk_core_decode_list(&layout->core, 0, NULL) : NULL;
        if (!decoded || decoded->bits != e->bits || decoded->words != layout->core.word_count)
            ck_abort_msg("an entry does not decode in its bits");
        for (uint32_t i = 0; i < decoded->entries->synapse_count; i++) {
            const spk_synapse *s = &decoded->entries->synapses[i];
            owed[s->compartment][s->delay] -= s->weight;
        }
        bits += decoded->bits;
        spk_list_free(decoded);
        spk_layout_free(layout);
    }
    ck_assert_int_eq(bits, list->bits);
    ck_assert(memcmp(owed, zeros, sizeof owed) == 0);
}

START_TEST(optimal_is_exact_and_never_longer_than_a_classic_encoder)
{
    rng generator = {_i};
    pool owner = {0};
    for (int round = 0; round < (_i == LISTS_WILD ? 300 : 30); round++) {
        spk_list_spec spec =
            spec_of(*random_lists(_i, 1, 1 + rng_below(&generator, 400), &generator, &owner), &owner);
        spk_list *optimal = encode(spec, SPK_ENCODER_OPTIMAL);
        assert_round_trip(&spec, optimal);
        for (unsigned way = 0; way < 4 * 2 * 8; way++) {
            spec.shared_sign = way / 4 % 2;
            spec.weight_bits = 1 + way / 8;
            spec.delay_bits = _i == LISTS_DELAYED ? 3 : 0;
            spk_list *classic = spk_list_encode(&spec, SPK_ENCODER_SPARSE + way % 4, NULL);
            if (classic) {
                ck_assert_uint_le(optimal->bits, classic->bits);
                assert_round_trip(&spec, classic);
            }
            spk_list_free(classic);
        }
        spk_list_free(optimal);
    }
    pool_free(&owner);
}

START_TEST(lists_of_one_core_keep_its_format_limit)
{
    enum { COUNT = 40, LIMIT = 2 };
    rng generator = {0};
    pool owner = {0};
    spk_list_spec specs[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        specs[i] = spec_of(*random_lists(LISTS_PRUNED, 1, 25 * i, &generator, &owner), &owner);
    spk_list *lists = spk_lists_encode(specs, COUNT, _i, LIMIT, NULL);
    ck_assert_ptr_nonnull(lists);
    for (size_t i = 0; i < COUNT; i++)
        assert_round_trip(&specs[i], &lists[i]);
    spk_synapse_group group = {COUNT, lists};
    spk_layout *layout =
        spk_partition_lay_out(&(spk_partition){.synapse_group_count = 1, .synapse_groups = &group}, NULL);
    ck_assert_uint_le(layout->core.format_count, LIMIT);
    spk_layout_free(layout);
    spk_list_free(lists);
    pool_free(&owner);
}

static spk_format widths(uint8_t index, uint8_t skip, uint8_t weight)
{
    return (spk_format){.compression = SPK_RUNLENGTH,
                        .sign = SPK_MIXED,
                        .weight_bits = weight,
                        .index_bits = index,
                        .skip_bits = skip};
}

START_TEST(merging_takes_the_closest_pair_and_the_larger_widths)
{
    /* 6 and 7 are as far apart as 9 and 10, but closeness is relative. */
    spk_format formats[] = {widths(6, 2, 8),  widths(7, 2, 8), widths(9, 2, 8),
                            widths(10, 2, 8), widths(6, 2, 8), widths(6, 5, 4)};
    ck_assert(spk_formats_merge(formats, NULL, 6, 5, NULL));
    ASSERT_EACH(formats, 6, .index_bits, 6, 7, 9, 10, 6, 6);
    ck_assert(spk_formats_merge(formats, NULL, 6, 4, NULL));
    ASSERT_EACH(formats, 6, .index_bits, 6, 7, 10, 10, 6, 6);
    ck_assert(spk_formats_merge(formats, NULL, 6, 1, NULL));
    spk_format widest = widths(10, 5, 8);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        ck_assert_mem_eq(&formats[i], &widest, sizeof widest);
}

START_TEST(formats_that_differ_in_delay_bits_or_reset_do_not_merge)
{
    spk_format formats[] = {widths(6, 2, 8), widths(7, 2, 8)};
    spk_error err;
    ck_assert(!spk_formats_merge(formats, (const bool[]){false, true}, 2, 1, &err) &&
              err.status == SPK_NO_FIT);
    formats[1].delay_bits = 3;
    ck_assert(!spk_formats_merge(formats, NULL, 2, 1, &err) && err.status == SPK_NO_FIT);
    ASSERT_EACH(formats, 2, .index_bits, 6, 7);
    formats[1].index_bits = 11;
    ck_assert(!spk_formats_merge(formats, NULL, 2, 1, &err));
    ck_assert_str_eq(err.message, "formats[1]: index_bits is 11, but the chip takes 6 to 10");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_classic_encoder_cuts_by_its_rule);
    tcase_add_test(tests, a_shared_sign_splits_the_delays_with_the_weights);
    tcase_add_loop_test(tests, an_empty_list_takes_one_word, SPK_ENCODER_OPTIMAL, SPK_ENCODER_DENSE2 + 1);
    tcase_add_test(tests, optimal_sorts_and_sums_its_ids);
    tcase_add_test(tests, a_bad_list_is_refused_by_its_element);
    tcase_add_loop_test(tests, optimal_is_exact_and_never_longer_than_a_classic_encoder, 0, LIST_KINDS);
    tcase_add_loop_test(tests, lists_of_one_core_keep_its_format_limit, SPK_ENCODER_OPTIMAL,
                        SPK_ENCODER_DENSE2 + 1);
    tcase_add_test(tests, merging_takes_the_closest_pair_and_the_larger_widths);
    tcase_add_test(tests, formats_that_differ_in_delay_bits_or_reset_do_not_merge);
}
