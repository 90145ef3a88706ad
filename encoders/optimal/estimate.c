#include "encoders/optimal/estimate.h"

#include "encoders/optimal/span.h"

enum {
    LONGEST_GAP = 96, /* past it, a new entry is cheaper than any fillers */
    PIECE = 1024,     /* so many synapses' costs add up within a lane */
    FINE_BITS = 2,    /* more low bits than these are not worth a patch */
    SIXTEENTHS = 16,  /* fractions of a bit */
    SKIP_SURPLUS = 29 /* sixteenths that a skip and its fillers take above log2 of the mean gap */
};

spacing spacing_of(const spk_chip *chip, synapse_list list, unsigned stride, unsigned payload_bits)
{
    spacing found = {.index_bits = index_bits_for(list.synapses[list.count - 1].compartment / stride)};
    lanes per_row = shape_skip_bits() + lanes_of((int)payload_bits);
    uint32_t bridges[SHAPE_COUNT] = {0}, seen = 0;
    uint16_t previous[MAX_STRIDE];
    for (uint32_t first = 0; first < list.count; first += PIECE) {
        lanes sum = {0};
        for (uint32_t i = first; i < MIN(list.count, first + PIECE); i++) {
            unsigned index = stride_quotient(list.synapses[i].compartment, stride);
            unsigned remainder = list.synapses[i].compartment - index * stride;
            unsigned gap = seen >> remainder & 1 ? index - previous[remainder] : 1;
            seen |= 1U << remainder;
            previous[remainder] = (uint16_t)index;
            found.extent += MIN(gap, LONGEST_GAP);
            sum += lanes_min(gap_fillers(gap) * per_row, lanes_of(TYPICAL_HEADER_BITS));
        }
        for (unsigned shape = 0; shape < SHAPE_COUNT; shape++)
            bridges[shape] += (uint32_t)sum[shape];
    }
    found.strands = (uint32_t)__builtin_popcount(seen);
    uint32_t entries = found.strands + (list.count - found.strands) / SPK_MAX_ENTRY_SYNAPSES;
    found.shape = SHAPE_SPARSE;
    found.overhead = chip_has_compression(chip, SPK_SPARSE)
                         ? entries * (COUNT_BITS + FORMAT_ID_BITS) + list.count * found.index_bits
                         : UINT32_MAX;
    for (unsigned shape = 0; shape < SHAPE_SPARSE; shape++) {
        uint32_t bits = entries * (COUNT_BITS + FORMAT_ID_BITS + found.index_bits) + bridges[shape] +
                        list.count * (uint32_t)shape_skip_bits()[shape];
        if (bits < found.overhead && chip_has_compression(chip, shape_compression(shape))) {
            found.overhead = bits;
            found.shape = shape;
        }
    }
    return found;
}

void census_take(census *counts, const spk_chip *chip, const last_resort *resort, synapse_list list)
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
    counts->strides_known = 0;
    uint32_t above = 0;
    for (size_t bit = COUNT_OF(counts->large); bit--;) {
        counts->large[bit] = above;
        above += by_width[bit];
    }
}

static unsigned payload_bits(const census *counts, unsigned weight_bits)
{
    return field_width(weight_bits, counts->chip->weight_bits) + bit_width(counts->needs.delays_ored);
}

static const spacing *spacing_for(census *counts, unsigned stride)
{
    if (!(counts->strides_known >> stride & 1)) {
        unsigned weight_bits = MIN(demand_bits(counts->needs), chip_widest_weight(counts->chip));
        counts->spacings[stride] =
            spacing_of(counts->chip, counts->list, stride, payload_bits(counts, weight_bits));
        counts->strides_known |= 1U << stride;
    }
    return &counts->spacings[stride];
}

/* In sixteenths, on straight lines between the powers of two. */
static uint32_t logarithm(uint32_t value)
{
    unsigned whole = bit_width(value | 1) - 1;
    return (whole - 1) * SIXTEENTHS + (uint32_t)((uint64_t)(value | !value) * SIXTEENTHS >> whole);
}

/* Some of the list's synapses, picked at random, in strands of their own. */
static uint32_t share_bits(census *counts, unsigned stride, uint32_t share, unsigned payload)
{
    if (!share)
        return 0;
    const spacing *all = spacing_for(counts, stride);
    uint32_t as_all = all->overhead + MAX(counts->list.count, share) * payload;
    if (share >= counts->list.count)
        return as_all + (share - counts->list.count) * TYPICAL_HEADER_BITS;
    uint32_t entries = MIN(all->strands, share) + share / SPK_MAX_ENTRY_SYNAPSES;
    uint32_t skip = logarithm(MAX(all->extent, share)) - logarithm(share) + SKIP_SURPLUS;
    uint32_t skips = entries * all->index_bits + share * MAX(skip, MIN_SKIP_BITS * SIXTEENTHS) / SIXTEENTHS;
    /* Without indices or skips, nearly each takes an entry. */
    uint32_t positions = chip_has_compression(counts->chip, SPK_SPARSE) ? share * all->index_bits
                                                                        : share * TYPICAL_HEADER_BITS;
    positions = chip_has_compression(counts->chip, SPK_RUNLENGTH) ? MIN(skips, positions) : positions;
    return MIN(as_all, entries * (COUNT_BITS + FORMAT_ID_BITS) + positions + share * payload);
}

/* `count` synapses of the body, dealt out as the plan says. */
static uint32_t body_bits(census *counts, plan how, uint32_t count, demand needs)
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
        uint32_t prompt =
            how.by_delay ? (uint32_t)((uint64_t)shares[side] * (all - counts->delayed) / all) : 0;
        bits += share_bits(counts, how.stride, prompt, width) +
                share_bits(counts, how.stride, shares[side] - prompt, payload_bits(counts, width));
    }
    return bits;
}

static uint32_t patch_bits(census *counts, plan how, uint32_t count, demand needs)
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
    if (how.parting == PART_MAGNITUDE)
        return share_bits(counts, how.patch_stride, count + further * 3 / 2, payload_bits(counts, 1));
    count += beyond + further;
    return share_bits(counts, how.patch_stride, count / 2, payload_bits(counts, 1)) +
           share_bits(counts, how.patch_stride, count - count / 2, payload_bits(counts, 1));
}

/* How a plan parts a list's weights. */
typedef struct outcome {
    demand body, patches;
    uint32_t body_count, patch_count;
} outcome;

static outcome part_large(const census *counts, plan how)
{
    demand needs = counts->needs;
    bool wrap = how.parting == PART_WRAP, apart = how.parting == PART_LARGE_APART;
    int step = 1 << demand_shift(needs), limit = 1 << (how.bit - wrap);
    outcome parted = {needs, needs, counts->list.count, counts->large[how.bit - wrap]};
    parted.body.lowest = wrap ? -limit : MAX(needs.lowest, step - limit);
    parted.body.highest = wrap ? limit - step : MIN(needs.highest, limit - step);
    if (apart) {
        parted.body_count -= parted.patch_count;
    } else {
        parted.patches.lowest -= plan_body(how.parting, how.bit, needs.lowest);
        parted.patches.highest -= plan_body(how.parting, how.bit, needs.highest);
        parted.patches.weights_ored = 1U << how.bit;
    }
    return parted;
}

static outcome part_fine(const census *counts, plan how)
{
    demand needs = counts->needs;
    unsigned shift = demand_shift(needs);
    outcome parted = {needs, needs, counts->list.count, counts->fine[MIN(how.bit - shift, FINE_BITS)]};
    parted.body.weights_ored = 1U << how.bit;
    if (how.parting == PART_FINE_APART)
        parted.body_count -= parted.patch_count;
    else
        parted.patches = (demand){0, (1 << how.bit) - (1 << shift), 1U << shift, 0};
    return parted;
}

static uint32_t digit_bits(census *counts, unsigned stride)
{
    const digits *all = &counts->resort->parts;
    uint32_t bits = 0;
    for (unsigned place = 0; place < all->count; place++)
        bits += share_bits(counts, stride, digit_synapses(all, place, counts->list, NULL),
                           payload_bits(counts, demand_bits(all->needs[place])));
    return bits;
}

uint32_t estimate_plan(census *counts, plan how)
{
    if (how.parting == PART_DIGITS)
        return digit_bits(counts, how.stride);
    if ((how.by_sign && !demand_is_mixed(counts->needs)) ||
        (how.by_delay && (!counts->delayed || counts->delayed == counts->list.count)))
        return HOPELESS;
    if (how.parting == PART_NOTHING)
        return body_bits(counts, how, counts->list.count, counts->needs);
    if (how.bit <= demand_shift(counts->needs))
        return HOPELESS;
    bool fine = how.parting == PART_ROUND_DOWN || how.parting == PART_FINE_APART;
    outcome parted = fine ? part_fine(counts, how) : part_large(counts, how);
    if (!parted.patch_count)
        return HOPELESS;
    uint32_t patches = patch_bits(counts, how, parted.patch_count, parted.patches);
    return patches == HOPELESS ? HOPELESS : patches + body_bits(counts, how, parted.body_count, parted.body);
}

size_t keep_guess(guess *guesses, size_t count, size_t most, guess next)
{
    if (next.bits >= HOPELESS || (count == most && next.bits >= guesses[count - 1].bits))
        return count;
    size_t place = count - (count == most);
    for (; place && guesses[place - 1].bits > next.bits; place--)
        guesses[place] = guesses[place - 1];
    guesses[place] = next;
    return count + (count < most);
}

typedef struct shortlist {
    census *counts;
    guess *guesses;
    size_t count, most;
} shortlist;

/* Takes the plan with its patches at the better stride: the body's, or 1. */
static void consider(shortlist *list, plan how)
{
    guess best = {how, estimate_plan(list->counts, how), 0};
    if (how.stride > 1 && how.parting != PART_NOTHING && best.bits < HOPELESS) {
        how.patch_stride = how.stride;
        uint32_t bits = estimate_plan(list->counts, how);
        if (bits < best.bits)
            best = (guess){how, bits, 0};
    }
    list->count = keep_guess(list->guesses, list->count, list->most, best);
}

static void consider_parting(shortlist *list, plan how, parting kind, unsigned bit, patch_style style)
{
    how.parting = (uint8_t)kind;
    how.bit = (uint8_t)bit;
    how.patch_style = (uint8_t)style;
    consider(list, how);
}

static void consider_partings(shortlist *list, plan base)
{
    const census *counts = list->counts;
    unsigned shift = demand_shift(counts->needs), mixed = demand_is_mixed(counts->needs);
    parting wrap = mixed ? PART_WRAP : PART_MAGNITUDE;
    const unsigned widest = chip_widest_weight(counts->chip);
    consider(list, base);
    for (unsigned width = 1 + mixed; width <= widest && shift + width <= 15; width++) {
        unsigned bit = shift + width;
        uint32_t outliers = counts->large[bit - mixed];
        if (!outliers)
            break;
        if (field_width(width, counts->chip->weight_bits) != width ||
            (width + 2 < widest && outliers * 3 > counts->list.count * 2))
            continue;
        consider_parting(list, base, wrap, bit, PATCH_WHOLE);
        consider_parting(list, base, wrap, bit, PATCH_ONE_BIT);
        if (mixed)
            consider_parting(list, base, wrap, bit, PATCH_TWO_BITS);
        consider_parting(list, base, PART_LARGE_APART, bit - mixed, PATCH_WHOLE);
    }
    for (unsigned bit = shift + 1; bit <= shift + FINE_BITS && counts->large[bit]; bit++) {
        consider_parting(list, base, PART_ROUND_DOWN, bit, PATCH_WHOLE);
        consider_parting(list, base, PART_FINE_APART, bit, PATCH_WHOLE);
    }
}

size_t guess_plans(census *counts, unsigned stride, guess *guesses, size_t most)
{
    shortlist list = {counts, guesses, 0, most};
    plan base = plain_plan(stride), by_digits = base;
    by_digits.parting = PART_DIGITS;
    if (counts->resort->plan.parting == PART_DIGITS)
        list.count = keep_guess(guesses, 0, most, (guess){by_digits, estimate_plan(counts, by_digits), 0});
    for (int by_delay = 0; by_delay <= (counts->delayed && counts->delayed < counts->list.count);
         by_delay++) {
        base.by_delay = by_delay;
        base.by_sign = false;
        consider_partings(&list, base);
        base.by_sign = true;
        consider(&list, base);
    }
    return list.count;
}
