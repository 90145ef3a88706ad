/* encode_lists on chips that have more compartments, or lack compressions and widths. */
#include "encoders/optimal/digits.h"
#include "encoders/optimal/lanes.h"
#include "support/random_chip.h"
#include "support/random_lists.h"
#include "support/suite.h"

START_TEST(the_quick_divisions_are_exact_on_the_largest_chip)
{
    for (unsigned divisor = 1; divisor <= MAX_STRIDE; divisor++)
        for (unsigned number = 0; number < MOST_COMPARTMENTS; number++)
            if (stride_quotient(number, divisor) != number / divisor ||
                lanes_divide(lanes_of((int)number), lanes_of(RECIPROCAL(divisor)))[0] !=
                    (int)(number / divisor))
                ck_abort_msg("%u / %u", number, divisor);
}

static int random_weight(rng *random, unsigned shift)
{
    int size = (int)rng_below(random, 2U << rng_below(random, 15));
    return (rng_below(random, 4) ? size : INT16_MAX) >> shift << shift;
}

static void check_digits(const digits *all, int weight, unsigned width)
{
    synapse whole = {.weight = (int16_t)weight}, shares[MOST_DIGIT_SYNAPSES];
    unsigned synapses = 0;
    for (unsigned place = 0; place < all->count; place++) {
        uint32_t count = digit_synapses(all, place, (synapse_list){&whole, 1, 1, false}, shares);
        for (uint32_t i = 0; i < count; i++)
            weight -= shares[i].weight;
        spk_format format = {0};
        if (!format_meet(&format, all->needs[place], 1U << width) ||
            !demand_within(demand_of(shares, count), format_capacity(&format)))
            ck_abort_msg("digit %u of %d fits no field of %u bits", place, whole.weight, width);
        synapses += count;
    }
    if (weight || synapses > all->growth)
        ck_abort_msg("%u synapses leave %d of %d", synapses, weight, whole.weight);
}

START_TEST(digits_add_up_to_their_weight_and_fit_their_fields)
{
    const unsigned width = _i == 7 ? 8 : _i;
    rng random = {width};
    for (unsigned round = 0; round < 1500; round++) {
        const unsigned shift = round % 2 ? 0 : rng_below(&random, 15),
                       formats = 1 + rng_below(&random, SPK_MAX_FORMATS);
        demand needs = {round % 3 == 0 ? 0 : -random_weight(&random, shift), 0, 1U << shift, 0};
        needs.highest = round % 3 == 1 ? 0 : random_weight(&random, shift);
        digits all;
        if (!digits_for(needs, width, formats, &all)) {
            ck_assert_uint_lt(formats, 6);
            continue;
        }
        ck_assert_uint_le(all.count, formats);
        check_digits(&all, needs.lowest, width);
        check_digits(&all, needs.highest, width);
        for (int i = 0; i < 20; i++)
            check_digits(
                &all,
                needs.lowest +
                    (int)(rng_below(&random, (uint32_t)(needs.highest - needs.lowest) + 1) >> shift << shift),
                width);
    }
}

/* The words of all lists; 0 if the formats are too few. */
static uint32_t encode_on(const spk_chip *chip, const synapse_list *lists, size_t count, bool spares,
                          pool *owner)
{
    const uint32_t formats = chip->capacity[SPK_FORMATS];
    packed_lists packed;
    spk_error err;
    if (!encode_lists(lists, count,
                      (encoder_choice){.chip = chip, .max_formats = formats, .spares_synapses = spares},
                      owner, &packed, &err)) {
        ck_assert_msg(err.status == SPK_NO_FIT && formats < 6, "%s", err.message);
        return 0;
    }
    ck_assert_uint_le(packed.format_count, formats);
    assert_packed_exactly(chip, lists, count, &packed);
    return packed.start[count];
}

static void spread_over(synapse_list *list, uint32_t compartments)
{
    synapse *synapses = (synapse *)list->synapses;
    const uint32_t times =
        list->count && list->stride == 1 ? compartments / (synapses[list->count - 1].compartment + 1U) : 1;
    for (uint32_t i = 0; times > 1 && i < list->count; i++)
        synapses[i].compartment *= times;
}

START_TEST(lists_are_exact_on_any_chip)
{
    rng random = {_i};
    for (int round = 0; round < (_i == LISTS_WILD ? 400 : 25); round++) {
        pool owner = {0};
        spk_chip chip = random_chip(rng_next(&random), &owner);
        size_t count = rng_below(&random, round % 4 ? 4 : 20);
        unsigned width = 1 + rng_below(&random, chip.capacity[SPK_COMPARTMENTS]);
        synapse_list *lists = random_lists(_i, count, width, &random, &owner);
        for (size_t i = 0; i < count; i++) {
            lists[i].padded_with_previous = rng_below(&random, 1 + round % 5);
            spread_over(&lists[i], chip.capacity[SPK_COMPARTMENTS]);
        }
        encode_on(&chip, lists, count, round % 7 == 0, &owner);
        pool_free(&owner);
    }
}

/* Headers add a third of a bit to each digit, and a zero digit can be left out. */
START_TEST(narrow_fields_take_about_the_bits_of_the_weights)
{
    enum { COUNT = 20, LENGTH = 480 };
    pool owner = {0};
    rng random = {0};
    spk_chip chip = *spk_chip_default();
    chip.weight_bits = 1U << (1 << _i);
    synapse_list lists[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        synapse *synapses = POOL_NEW(&owner, synapse, LENGTH);
        for (int j = 0; j < LENGTH; j++) {
            int weight = 1 + (int)rng_below(&random, 100);
            synapses[j] = (synapse){(int16_t)(rng_below(&random, 2) ? weight : -weight), (uint16_t)j, 0, 0};
        }
        lists[i] = (synapse_list){synapses, LENGTH, 1, false};
    }
    const double fields = 8 >> _i,
                 bits = 64.0 * encode_on(&chip, lists, COUNT, false, &owner) / (COUNT * LENGTH);
    ck_assert_double_gt(bits, 7);
    ck_assert_double_le(bits, 8.2 + 0.4 * fields);
    pool_free(&owner);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_quick_divisions_are_exact_on_the_largest_chip);
    tcase_add_loop_test(tests, digits_add_up_to_their_weight_and_fit_their_fields, 1, 8);
    tcase_add_loop_test(tests, lists_are_exact_on_any_chip, 0, LIST_KINDS);
    tcase_add_loop_test(tests, narrow_fields_take_about_the_bits_of_the_weights, 0, 3);
}
