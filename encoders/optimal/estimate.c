#include "encoders/optimal/estimate.h"

#include "encoders/optimal/span.h"

enum {
    LONGEST_GAP = 96, /* past it, a new entry is cheaper than any fillers */
    CHUNK = 1024,     /* so many synapses' costs add up within a lane */
    FINE_BITS = 2,    /* more low bits than these are not worth a patch */
    SIXTEENTHS = 16,  /* fractions of a bit */
    SKIP_SURPLUS = 29 /* sixteenths that a skip and its fillers take above log2 of the mean gap */
};

spacing spacing_of(const spk_chip *chip, synapse_list list, unsigned stride, unsigned payload_bits)
{
    spacing found = {.index_bits = index_bits_for(list.synapses[list.count - 1].compartment / stride)};
    lanes per_row = shape_skip_bits() + lanes_of((int)payload_bits);
    uint32_t filler_bits[SHAPE_COUNT] = {0}, seen = 0;
    uint16_t previous[MAX_STRIDE];
    for (uint32_t first = 0; first < list.count; first += CHUNK) {
        lanes sum = {0};
        for (uint32_t i = first; i < MIN(list.count, first + CHUNK); i++) {
            unsigned index = stride_quotient(list.synapses[i].compartment, stride);
            unsigned remainder = list.synapses[i].compartment - index * stride;
            unsigned gap = seen >> remainder & 1 ? index - previous[remainder] : 1;
            seen |= 1U << remainder;
            previous[remainder] = (uint16_t)index;
            found.extent += MIN(gap, LONGEST_GAP);
            sum += lanes_min(gap_fillers(gap) * per_row, lanes_of(TYPICAL_HEADER_BITS));
        }
        for (unsigned shape = 0; shape < SHAPE_COUNT; shape++)
            filler_bits[shape] += (uint32_t)sum[shape];
    }
    found.strands = (uint32_t)__builtin_popcount(seen);
    uint32_t entries = found.strands + (list.count - found.strands) / SPK_MAX_ENTRY_SYNAPSES;
    found.shape = SHAPE_SPARSE;
    found.overhead = chip_has_compression(chip, SPK_SPARSE)
                         ? entries * (COUNT_BITS + FORMAT_ID_BITS) + list.count * found.index_bits
                         : UINT32_MAX;
    for (unsigned shape = 0; shape < SHAPE_SPARSE; shape++) {
        uint32_t bits = entries * (COUNT_BITS + FORMAT_ID_BITS + found.index_bits) + filler_bits[shape] +
                        list.count * (uint32_t)shape_skip_bits()[shape];
        if (bits < found.overhead && chip_has_compression(chip, shape_compression(shape))) {
            found.overhead = bits;
            found.shape = shape;
        }
    }
    return found;
}

void census_take(list_census *counts, const spk_chip *chip, const last_resort *resort, synapse_list list)
{
    demand needs = demand_of(list.synapses, list.count);
    unsigned shift = demand_shift(needs);
    /* Two's complement reaches one further down. */
    int slack = demand_is_mixed(needs);
    uint32_t by_width[COUNT_OF(counts->large)] = {0}, negative = 0, delayed = 0, finest = 0, finer = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        int weight = list.synapses[i].weight;
        by_width[bit_width((unsigned)MAX(weight, -weight - slack) * 2 + 1) - 1]++;
        negative += weight < 0;
        delayed += list.synapses[i].delay != 0;
        finest += weight >> shift & 1;
        finer += (weight >> shift & 3) != 0;
    }
    counts->chip = chip;
    counts->resort = resort;
    counts->list = list;
    counts->needs = needs;
    counts->negative = negative;
    counts->delayed = delayed;
    counts->fine[1] = finest;
    counts->fine[2] = finer;
    counts->strides_known = counts->patch_price = 0;
    uint32_t above = 0;
    for (size_t bit = COUNT_OF(counts->large); bit--;) {
        counts->large[bit] = above;
        above += by_width[bit];
    }
}

static unsigned payload_bits(const list_census *counts, unsigned weight_bits)
{
    return field_width(weight_bits, counts->chip->weight_bits) + bit_width(counts->needs.delays_ored);
}

static const spacing *spacing_for(list_census *counts, unsigned stride)
{
    if (!(counts->strides_known >> stride & 1)) {
        unsigned weight_bits = MIN(demand_bits(counts->needs), chip_widest_weight(counts->chip));
        counts->spacings[stride] =
            spacing_of(counts->chip, counts->list, stride, payload_bits(counts, weight_bits));
        counts->strides_known |= 1U << stride;
    }
    return &counts->spacings[stride];
}

/* Interpolates linearly between the powers of two. */
static uint32_t log2_sixteenths(uint32_t value)
{
    unsigned whole = bit_width(value | 1) - 1;
    return (whole - 1) * SIXTEENTHS + (uint32_t)((uint64_t)(value | !value) * SIXTEENTHS >> whole);
}

/* The bits of `share` of the list's synapses, as if picked at random, in strands of their own. */
static uint32_t share_bits(list_census *counts, unsigned stride, uint32_t share, unsigned payload)
{
    if (!share)
        return 0;
    const spacing *all = spacing_for(counts, stride);
    uint32_t as_all = all->overhead + MAX(counts->list.count, share) * payload;
    if (share >= counts->list.count)
        return as_all + (share - counts->list.count) * TYPICAL_HEADER_BITS;
    uint32_t entries = MIN(all->strands, share) + share / SPK_MAX_ENTRY_SYNAPSES;
    uint32_t skip = log2_sixteenths(MAX(all->extent, share)) - log2_sixteenths(share) + SKIP_SURPLUS;
    uint32_t skips = entries * all->index_bits + share * MAX(skip, MIN_SKIP_BITS * SIXTEENTHS) / SIXTEENTHS;
    /* On a chip with only dense entries, nearly each synapse takes one. */
    uint32_t positions = chip_has_compression(counts->chip, SPK_SPARSE) ? share * all->index_bits
                                                                        : share * TYPICAL_HEADER_BITS;
    positions = chip_has_compression(counts->chip, SPK_RUNLENGTH) ? MIN(skips, positions) : positions;
    return MIN(as_all, entries * (COUNT_BITS + FORMAT_ID_BITS) + positions + share * payload);
}

/* The bits of a body of `count` synapses. */
static uint32_t body_bits(list_census *counts, decomposition how, uint32_t count, demand needs)
{
    uint32_t all = counts->list.count;
    uint32_t negative = how.by_sign ? (uint32_t)((uint64_t)count * counts->negative / all) : 0;
    uint32_t shares[2] = {count - negative, negative}, bits = 0;
    demand sides[2] = {needs, needs};
    if (how.by_sign)
        sides[0].lowest = sides[1].highest = 0;
    for (size_t side = 0; side < 1U + how.by_sign; side++) {
        const unsigned widest = chip_widest_weight(counts->chip);
        unsigned width = demand_weight_bits(sides[side], counts->chip->weight_bits);
        if (width > widest) {
            /* Each weight that is too large breaks an entry in two, and takes a third. */
            uint32_t outliers = counts->large[demand_shift(needs) + widest - demand_is_mixed(sides[side])];
            bits += outliers * (width > widest + 1 ? 8 : 2) * TYPICAL_HEADER_BITS;
            width = widest;
        }
        uint32_t undelayed =
            how.by_delay ? (uint32_t)((uint64_t)shares[side] * (all - counts->delayed) / all) : 0;
        bits += share_bits(counts, how.stride, undelayed, width) +
                share_bits(counts, how.stride, shares[side] - undelayed, payload_bits(counts, width));
    }
    return bits;
}

static uint32_t patch_bits(list_census *counts, decomposition how, uint32_t count, demand needs)
{
    unsigned width = demand_bits(needs);
    /* Patches of two units or more. The tail is taken to fall off exponentially. */
    uint32_t further = counts->large[how.bit + 1];
    uint32_t beyond = (uint32_t)((uint64_t)counts->large[how.bit] * counts->large[how.bit] / count);
    if (how.patch_style == PATCH_WHOLE)
        return width > chip_widest_weight(counts->chip)
                   ? HOPELESS
                   : share_bits(counts, how.patch_stride, count, payload_bits(counts, width));
    if (width == 1 || (how.patch_style == PATCH_TWO_BITS && width == 2))
        return HOPELESS;
    if (how.patch_style == PATCH_TWO_BITS)
        return share_bits(counts, how.patch_stride, count + beyond / 2 + further, payload_bits(counts, 2));
    if (how.split == SPLIT_MAGNITUDE)
        return share_bits(counts, how.patch_stride, count + further * 3 / 2, payload_bits(counts, 1));
    count += beyond + further;
    return share_bits(counts, how.patch_stride, count / 2, payload_bits(counts, 1)) +
           share_bits(counts, how.patch_stride, count - count / 2, payload_bits(counts, 1));
}

/* What a split makes of a list's weights. */
typedef struct split_estimate {
    demand body, patches;
    uint32_t body_count, patch_count;
} split_estimate;

static split_estimate split_off_large(const list_census *counts, decomposition how)
{
    demand needs = counts->needs;
    bool wrap = how.split == SPLIT_WRAP, apart = how.split == SPLIT_LARGE_APART;
    int step = 1 << demand_shift(needs), limit = 1 << (how.bit - wrap);
    split_estimate split = {needs, needs, counts->list.count, counts->large[how.bit - wrap]};
    split.body.lowest = wrap ? -limit : MAX(needs.lowest, step - limit);
    split.body.highest = wrap ? limit - step : MIN(needs.highest, limit - step);
    if (apart) {
        split.body_count -= split.patch_count;
    } else {
        split.patches.lowest -= body_of(how.split, how.bit, needs.lowest);
        split.patches.highest -= body_of(how.split, how.bit, needs.highest);
        split.patches.weights_ored = 1U << how.bit;
    }
    return split;
}

static split_estimate split_off_fine(const list_census *counts, decomposition how)
{
    demand needs = counts->needs;
    unsigned shift = demand_shift(needs);
    split_estimate split = {needs, needs, counts->list.count, counts->fine[MIN(how.bit - shift, FINE_BITS)]};
    split.body.weights_ored = 1U << how.bit;
    if (how.split == SPLIT_FINE_APART)
        split.body_count -= split.patch_count;
    else
        split.patches = (demand){0, (1 << how.bit) - (1 << shift), 1U << shift, 0};
    return split;
}

static uint32_t digit_bits(list_census *counts, unsigned stride)
{
    const digits *all = &counts->resort->digits;
    uint32_t bits = 0;
    for (unsigned place = 0; place < all->count; place++)
        bits += share_bits(counts, stride, digit_synapses(all, place, counts->list, NULL),
                           payload_bits(counts, demand_bits(all->needs[place])));
    return bits;
}

uint32_t estimate_bits(list_census *counts, decomposition how)
{
    if (how.split == SPLIT_DIGITS)
        return digit_bits(counts, how.stride);
    if ((how.by_sign && !demand_is_mixed(counts->needs)) ||
        (how.by_delay && (!counts->delayed || counts->delayed == counts->list.count)))
        return HOPELESS;
    if (how.split == UNSPLIT)
        return body_bits(counts, how, counts->list.count, counts->needs);
    if (how.bit <= demand_shift(counts->needs))
        return HOPELESS;
    bool fine = how.split == SPLIT_ROUND_DOWN || how.split == SPLIT_FINE_APART;
    split_estimate split = fine ? split_off_fine(counts, how) : split_off_large(counts, how);
    if (!split.patch_count)
        return HOPELESS;
    uint32_t patches = patch_bits(counts, how, split.patch_count, split.patches);
    return patches == HOPELESS ? HOPELESS
                               : patches + split.patch_count * counts->patch_price +
                                     body_bits(counts, how, split.body_count, split.body);
}

void ranking_add(decomposition_ranking *ranking, ranked_decomposition next)
{
    const bool full = ranking->count == ranking->most;
    if (next.bits >= HOPELESS || (full && next.bits >= ranking->items[ranking->count - 1].bits))
        return;
    ranking->count += !full;
    size_t place = ranking->count - 1;
    for (; place && ranking->items[place - 1].bits > next.bits; place--)
        ranking->items[place] = ranking->items[place - 1];
    ranking->items[place] = next;
}

/* With the patches at the better stride: the body's, or 1. */
static void rank_one(list_census *counts, decomposition how, decomposition_ranking *ranking)
{
    ranked_decomposition best = {how, estimate_bits(counts, how), 0};
    if (how.stride > 1 && how.split != UNSPLIT && best.bits < HOPELESS) {
        how.patch_stride = how.stride;
        uint32_t bits = estimate_bits(counts, how);
        if (bits < best.bits)
            best = (ranked_decomposition){how, bits, 0};
    }
    ranking_add(ranking, best);
}

static decomposition with_split(decomposition how, weight_split split, unsigned bit, patch_style style)
{
    how.split = (uint8_t)split;
    how.bit = (uint8_t)bit;
    how.patch_style = (uint8_t)style;
    return how;
}

static void rank_splits(list_census *counts, decomposition base, decomposition_ranking *ranking)
{
    unsigned shift = demand_shift(counts->needs), mixed = demand_is_mixed(counts->needs);
    weight_split wrap = mixed ? SPLIT_WRAP : SPLIT_MAGNITUDE;
    const unsigned widest = chip_widest_weight(counts->chip);
    rank_one(counts, base, ranking);
    for (unsigned width = 1 + mixed; width <= widest && shift + width <= 15; width++) {
        unsigned bit = shift + width;
        uint32_t outliers = counts->large[bit - mixed];
        if (!outliers)
            break;
        if (field_width(width, counts->chip->weight_bits) != width ||
            (width + 2 < widest && outliers * 3 > counts->list.count * 2))
            continue;
        rank_one(counts, with_split(base, wrap, bit, PATCH_WHOLE), ranking);
        rank_one(counts, with_split(base, wrap, bit, PATCH_ONE_BIT), ranking);
        if (mixed)
            rank_one(counts, with_split(base, wrap, bit, PATCH_TWO_BITS), ranking);
        rank_one(counts, with_split(base, SPLIT_LARGE_APART, bit - mixed, PATCH_WHOLE), ranking);
    }
    for (unsigned bit = shift + 1; bit <= shift + FINE_BITS && counts->large[bit]; bit++) {
        rank_one(counts, with_split(base, SPLIT_ROUND_DOWN, bit, PATCH_WHOLE), ranking);
        rank_one(counts, with_split(base, SPLIT_FINE_APART, bit, PATCH_WHOLE), ranking);
    }
}

void rank_decompositions(list_census *counts, unsigned stride, decomposition_ranking *ranking)
{
    decomposition base = plain_decomposition(stride), by_digits = base;
    by_digits.split = SPLIT_DIGITS;
    if (counts->resort->how.split == SPLIT_DIGITS)
        ranking_add(ranking, (ranked_decomposition){by_digits, estimate_bits(counts, by_digits), 0});
    const bool some_delayed = counts->delayed && counts->delayed < counts->list.count;
    for (int by_delay = 0; by_delay <= some_delayed; by_delay++) {
        base.by_delay = by_delay;
        base.by_sign = false;
        rank_splits(counts, base, ranking);
        base.by_sign = true;
        rank_one(counts, base, ranking);
    }
}
