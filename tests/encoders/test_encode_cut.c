/* The optimal encoder's searches, against exhaustive ones that know only the chip's rules. */
#include <math.h>

#include "encoders/optimal/cut.h"
#include "encoders/optimal/optimal.h"
#include "support/random_lists.h"
#include "support/suite.h"

enum { IMPOSSIBLE = 1 << 24 };

static bool field_exists(const spk_format *f, int weight)
{
    bool mixed = f->sign == SPK_MIXED;
    int size = 1 << f->weight_bits, exponent = 8 - f->weight_bits + mixed + f->weight_exp;
    int field = (int)ceil(ldexp(weight, -exponent)), lowest = mixed                       ? -size / 2
                                                              : f->sign == SPK_INHIBITORY ? 1 - size
                                                                                          : 0;
    field = MAX(field, lowest);
    return field < lowest + size && floor(ldexp(field, exponent)) == weight;
}

static bool holds_values(const spk_format *f, const synapse *synapses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!field_exists(f, synapses[i].weight) || synapses[i].delay >> f->delay_bits)
            return false;
    return true;
}

/* Whether or not the format holds the weights and delays. */
static int bits_in(const spk_format *f, const synapse *synapses, size_t count)
{
    bool sparse = f->compression == SPK_SPARSE, dense = f->compression == SPK_DENSE;
    int stride = f->index_mult + 1, reach = dense ? 1 : (1 << f->skip_bits) - 1, rows = 0, previous = 0;
    for (size_t i = 0; i < count; i++) {
        int place = synapses[i].compartment - f->index_offset, index = place / stride;
        if (place < 0 || place % stride || ((sparse || !i) && index >> f->index_bits) ||
            (dense && i && index == previous))
            return IMPOSSIBLE;
        rows += sparse || !i ? 1 : MAX((index - previous + reach - 1) / reach, 1);
        previous = index;
    }
    int row = (sparse ? f->index_bits : f->skip_bits) + f->weight_bits + f->delay_bits;
    return rows > 60 ? IMPOSSIBLE : 10 + (sparse ? 0 : f->index_bits) + rows * row;
}

/* The narrowest weights and delays do not depend on the other fields. */
static bool find_narrowest(spk_format *f, const synapse *synapses, size_t count)
{
    for (f->weight_bits = 1; f->weight_bits <= 8; f->weight_bits += f->weight_bits == 6 ? 2 : 1)
        for (f->sign = SPK_MIXED; f->sign <= SPK_INHIBITORY; f->sign++)
            for (f->weight_exp = -7; f->weight_exp <= 7; f->weight_exp++)
                for (f->delay_bits = 6; holds_values(f, synapses, count); f->delay_bits--)
                    if (!f->delay_bits ||
                        !holds_values(&(spk_format){0, f->sign, f->weight_bits, f->weight_exp,
                                                    f->delay_bits - 1, 0, 0, 0, 0},
                                      synapses, count))
                        return true;
    return false;
}

static int bits_in_any_format(const synapse *synapses, size_t count)
{
    spk_format f = {0};
    int least = IMPOSSIBLE;
    if (!find_narrowest(&f, synapses, count))
        return least;
    for (unsigned place = 0; place < 16 * 16; place++) {
        f.index_offset = place % 16;
        f.index_mult = (uint8_t)(place / 16);
        if ((synapses->compartment - f.index_offset) % (f.index_mult + 1))
            continue;
        for (unsigned shape = 0; shape < 6 * 5; shape++) {
            f.index_bits = (uint8_t)(6 + shape / 6);
            f.skip_bits = shape % 6 >= 2 ? shape % 6 : 0;
            f.compression = f.skip_bits ? SPK_RUNLENGTH : shape % 6 ? SPK_DENSE : SPK_SPARSE;
            int bits = bits_in(&f, synapses, count);
            least = MIN(least, bits);
        }
    }
    return least;
}

/* With no formats, any is allowed. */
static int cheapest_cut(synapse_list list, const spk_format *formats, size_t format_count)
{
    int least[SPK_MAX_COMPARTMENTS + 1] = {0};
    for (size_t end = 1; end <= list.count; end++) {
        least[end] = IMPOSSIBLE;
        uint32_t holding = (1U << format_count) - 1;
        for (size_t count = 1; count <= MIN(end, 60); count++) {
            const synapse *first = list.synapses + end - count;
            int bits = format_count ? IMPOSSIBLE : bits_in_any_format(first, count);
            for (size_t i = 0; i < format_count; i++) {
                if (holding >> i & 1 && !holds_values(&formats[i], first, 1))
                    holding ^= 1U << i;
                int own = holding >> i & 1 ? bits_in(&formats[i], first, count) : IMPOSSIBLE;
                bits = MIN(bits, own);
            }
            least[end] = MIN(least[end], least[end - count] + bits);
        }
    }
    return least[list.count];
}

/* Tries every way to put the synapses in `left` into entries. */
static int cheapest_grouping(const int *bits_by_set, unsigned left)
{
    int least = left ? IMPOSSIBLE : 0;
    for (unsigned set = left; set; set = (set - 1) & left) {
        int bits =
            set & left & -left ? bits_by_set[set] + cheapest_grouping(bits_by_set, left ^ set) : IMPOSSIBLE;
        least = MIN(least, bits);
    }
    return least;
}

static int exhaustive_bits(synapse_list list)
{
    int bits_by_set[1 << MAX_GROUPED] = {0};
    for (unsigned set = 1; set < 1U << list.count; set++) {
        synapse members[MAX_GROUPED] = {0};
        size_t count = 0;
        for (size_t i = 0; i < list.count; i++)
            if (set >> i & 1)
                members[count++] = list.synapses[i];
        bits_by_set[set] = bits_in_any_format(members, count);
    }
    return cheapest_grouping(bits_by_set, (1U << list.count) - 1);
}

/* Asserts on the way that each entry is legal, and costs what the chip's rules say. */
static int checked_bits(const entry *entries, size_t count)
{
    for (const entry *e = entries; e < entries + count; e++) {
        ck_assert(check_format(spk_chip_default(), &e->format, NULL) &&
                  holds_values(&e->format, e->synapses, e->count));
        ck_assert_int_eq(entry_bits(&e->format, e->rows), bits_in(&e->format, e->synapses, e->count));
    }
    return count ? (int)entries_bits(entries, count) : IMPOSSIBLE;
}

/* Not empty, and with its repeats summed. */
static synapse_list some_list(list_kind kind, unsigned width, uint32_t longest, rng *generator, pool *owner)
{
    synapse_list list = {0};
    while (!list.count) {
        list = *random_lists(kind, 1, width, generator, owner);
        ck_assert(sum_repeats(&list, owner));
    }
    uint32_t count = MIN(list.count, longest);
    return (synapse_list){list.synapses + rng_below(generator, list.count - count + 1), count, 1, false};
}

START_TEST(short_lists_equal_exhaustive_search_unless_a_patch_beats_it)
{
    rng generator = {_i};
    pool owner = {0};
    for (uint32_t round = 0; round < 3 * MAX_GROUPED; round++) {
        synapse_list list = some_list(_i, 300, 1 + round % MAX_GROUPED, &generator, &owner);
        size_t count, synapses = 0;
        const entry *entries = optimal_encode_alone(list, &owner, &count);
        for (size_t i = 0; i < count; i++)
            synapses += entries[i].count;
        if (synapses == list.count)
            ck_assert_int_eq(checked_bits(entries, count), exhaustive_bits(list));
        else
            ck_assert_int_lt(checked_bits(entries, count), exhaustive_bits(list));
    }
    pool_free(&owner);
}

START_TEST(free_cut_is_the_cheapest_in_any_format)
{
    rng generator = {_i};
    pool owner = {0};
    for (int round = 0; round < 5; round++) {
        enum { LONGEST = 70 };
        strand source = some_list(_i, 700, round ? 16 : LONGEST, &generator, &owner);
        entry entries[LONGEST];
        ck_assert_int_eq(checked_bits(entries, cut_freely(source, entries)), cheapest_cut(source, NULL, 0));
    }
    pool_free(&owner);
}

/* Estimates take a list to be the same throughout, and favour patches here. */
START_TEST(a_list_whose_weights_change_on_the_way_is_no_longer_than_its_plain_cut)
{
    rng generator = {0};
    pool owner = {0};
    for (int round = 0; round < 40; round++) {
        enum { LENGTH = 150 };
        synapse synapses[LENGTH];
        for (unsigned i = 0, range = 2; i < LENGTH; i++) {
            range = rng_below(&generator, 40) ? range : 1U << rng_below(&generator, 8);
            synapses[i] = (synapse){(int16_t)(1 + rng_below(&generator, range)), (uint16_t)i, 0, 0};
        }
        synapse_list list = {synapses, LENGTH, 1, false};
        entry plain[LENGTH];
        size_t count;
        const entry *entries = optimal_encode_alone(list, &owner, &count);
        ck_assert_int_le(checked_bits(entries, count), checked_bits(plain, cut_freely(list, plain)));
    }
    pool_free(&owner);
}

START_TEST(weights_past_eight_bits_are_split_where_it_is_cheapest)
{
    /* Multiples of 32 in 6 bits, and 7 twice in 3 bits. */
    const synapse synapses[] = {{839, 8, 6, 0}, {1703, 10, 3, 0}};
    pool owner = {0};
    size_t count;
    const entry *entries = optimal_encode_alone((synapse_list){synapses, 2, 1, false}, &owner, &count);
    ck_assert_int_eq(checked_bits(entries, count), 62);
    pool_free(&owner);
}

/* One that holds some neighbours in the strand. */
static spk_format some_format(strand source, rng *generator)
{
    uint32_t first = rng_below(generator, source.count), count = source.count - first;
    unsigned shape = rng_below(generator, 7);
    spk_format format = {.compression = shape < 2   ? SPK_DENSE
                                        : shape < 6 ? SPK_RUNLENGTH
                                                    : SPK_SPARSE,
                         .skip_bits = (uint8_t)(shape >= 2 && shape < 6 ? shape : 0),
                         .index_bits = (uint8_t)(rng_below(generator, 2) ? 10 : 6 + rng_below(generator, 4))};
    count = rng_below(generator, 2) ? count : 1 + rng_below(generator, count);
    while (!format_meet(&format, demand_of(source.synapses + first, count), ALL_WEIGHT_BITS))
        count /= 2;
    return format;
}

START_TEST(palette_cut_is_the_cheapest_for_its_formats)
{
    rng generator = {_i};
    pool owner = {0};
    for (size_t round = 0; round < 30; round++) {
        strand source = some_list(_i, 1024, 200, &generator, &owner);
        spk_format formats[SPK_MAX_FORMATS];
        size_t count = 1 + round % SPK_MAX_FORMATS;
        for (size_t i = 0; i < count; i++)
            formats[i] = some_format(source, &generator);
        palette *p = palette_create(formats, count, source.count, SPK_MAX_COMPARTMENTS, 0, &owner);
        entry *entries = POOL_NEW(&owner, entry, source.count);
        ck_assert_int_eq(checked_bits(entries, cut_with_palette(p, source, entries)),
                         cheapest_cut(source, formats, count));
    }
    pool_free(&owner);
}

START_TEST(a_tie_in_bits_goes_to_fewer_synapses)
{
    /* Nine dense rows of 3 bits, or three rows of 9 bits with skips. */
    const synapse synapses[] = {{8, 0, 0, 0}, {8, 4, 0, 0}, {8, 8, 0, 0}};
    spk_format formats[] = {{.compression = SPK_DENSE, .index_bits = 6},
                            {.compression = SPK_RUNLENGTH, .index_bits = 6, .skip_bits = 3}};
    format_meet(&formats[0], (demand){0, 24, 8, 1}, ALL_WEIGHT_BITS);
    format_meet(&formats[1], (demand){0, 24, 8, 15}, ALL_WEIGHT_BITS);
    pool owner = {0};
    entry entries[3];
    ck_assert_int_eq(entry_bits(&formats[0], 9), entry_bits(&formats[1], 3));
    ck_assert_int_eq(cut_with_palette(palette_create(formats, 2, 3, 9, 0, &owner),
                                      (strand){synapses, 3, 1, false}, entries),
                     1);
    ck_assert_int_eq(entries[0].rows, 3);
    pool_free(&owner);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, short_lists_equal_exhaustive_search_unless_a_patch_beats_it, 0, LIST_KINDS);
    tcase_add_loop_test(tests, free_cut_is_the_cheapest_in_any_format, 0, LIST_KINDS);
    tcase_add_loop_test(tests, palette_cut_is_the_cheapest_for_its_formats, 0, LIST_KINDS);
    tcase_add_test(tests, a_list_whose_weights_change_on_the_way_is_no_longer_than_its_plain_cut);
    tcase_add_test(tests, weights_past_eight_bits_are_split_where_it_is_cheapest);
    tcase_add_test(tests, a_tie_in_bits_goes_to_fewer_synapses);
}
