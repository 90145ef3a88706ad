#include "encoders/optimal/decompose.h"

enum { HALF_RANGE = 1 << 14 };

typedef struct split_list {
    synapse *body, *patches;
    uint32_t body_count, patch_count;
} split_list;

/* Without branches, since outliers come at no regular time. Inlined, so that `split` is a constant. */
static inline __attribute__((always_inline)) void split_each(weight_split split, unsigned bit,
                                                             synapse_list list, split_list *out)
{
    synapse *body = out->body, *patch = out->patches;
    for (const synapse *s = list.synapses, *end = s + list.count; s < end; s++) {
        int kept = body_of(split, bit, s->weight), rest = s->weight - kept;
        *body = *patch = *s;
        if (split == SPLIT_WRAP && abs(rest) > INT16_MAX) { /* too large for one synapse */
            rest /= 2;
            patch++->weight = (int16_t)rest;
            *patch = *s;
        }
        body->weight = (int16_t)kept;
        patch->weight = (int16_t)rest;
        body += kept != 0;
        patch += rest != 0;
    }
    out->body_count = (uint32_t)(body - out->body);
    out->patch_count = (uint32_t)(patch - out->patches);
}

static void split_weights(decomposition how, synapse_list list, split_list *out)
{
    if (how.split == SPLIT_WRAP)
        split_each(SPLIT_WRAP, how.bit, list, out);
    else
        split_each(how.split, how.bit, list, out);
}

/* A patch that would take more than `most` synapses stays whole. */
static uint32_t repeat_patches(decomposition how, const synapse *patches, uint32_t count, int most,
                               synapse *out)
{
    int highest = 1 << how.bit, lowest = how.patch_style == PATCH_TWO_BITS ? -2 * highest : -highest;
    synapse *next = out;
    for (uint32_t i = 0; i < count; i++) {
        int rest = patches[i].weight;
        *next = patches[i];
        if (rest <= most * highest && rest >= most * lowest)
            while (rest > highest || rest < lowest) {
                next->weight = (int16_t)(rest < 0 ? lowest : highest);
                rest -= next->weight;
                *++next = patches[i];
            }
        next++->weight = (int16_t)rest;
    }
    return (uint32_t)(next - out);
}

typedef struct strand_keys {
    unsigned stride;
    bool by_sign, by_delay;
} strand_keys;

static inline unsigned strand_key(strand_keys by, const synapse *s)
{
    return stride_remainder(s->compartment, by.stride) * 4 + (by.by_sign & (s->weight < 0)) * 2 +
           (by.by_delay & (s->delay != 0));
}

/* A counting sort into `room`. */
static size_t sort_into_strands(strand_keys by, const synapse *synapses, uint32_t count, synapse *room,
                                strand *strands)
{
    if (by.stride == 1 && !by.by_sign && !by.by_delay) {
        strands[0] = (strand){synapses, count, 1, false};
        return count > 0;
    }
    uint32_t place[4 * MAX_STRIDE] = {0};
    for (uint32_t i = 0; i < count; i++)
        place[strand_key(by, &synapses[i])]++;
    size_t strand_count = 0;
    for (uint32_t key = 0, start = 0; start < count; key++) {
        uint32_t size = place[key];
        if (size)
            strands[strand_count++] = (strand){room + start, size, by.stride, false};
        place[key] = start;
        start += size;
    }
    for (uint32_t i = 0; i < count; i++)
        room[place[strand_key(by, &synapses[i])]++] = synapses[i];
    return strand_count;
}

static size_t decompose_into_digits(unsigned stride, const digits *all, synapse_list list, synapse *room,
                                    strand *strands)
{
    synapse *spare = room + (size_t)list.count * all->growth;
    size_t count = 0;
    for (unsigned place = 0; place < all->count; place++) {
        uint32_t synapses = digit_synapses(all, place, list, room);
        count += sort_into_strands((strand_keys){.stride = stride}, room, synapses, spare, strands + count);
        room += synapses;
        spare += synapses;
    }
    return count;
}

size_t decompose(decomposition how, const last_resort *resort, synapse_list list, synapse *room,
                 strand *strands)
{
    if (how.split == SPLIT_DIGITS)
        return decompose_into_digits(how.stride, &resort->digits, list, room, strands);
    strand_keys body_keys = {how.stride, how.by_sign, how.by_delay};
    if (how.split == UNSPLIT)
        return sort_into_strands(body_keys, list.synapses, list.count, room, strands);

    synapse *spare = room + (size_t)list.count * STRAND_GROWTH;
    split_list split = {.body = room, .patches = room + list.count};
    split_weights(how, list, &split);
    size_t count = sort_into_strands(body_keys, split.body, split.body_count, spare, strands);

    synapse *patches = split.patches, *unused = spare + list.count;
    if (how.patch_style != PATCH_WHOLE) {
        /* Patches outnumber the list only where the largest were halved, and then none is repeated. */
        int most = split.patch_count > list.count ? 1 : MAX_REPEATS;
        split.patch_count = repeat_patches(how, patches, split.patch_count, most, unused);
        patches = unused;
        unused = split.patches;
    }
    strand_keys patch_keys = {how.patch_stride, how.patch_style == PATCH_ONE_BIT, false};
    return count + sort_into_strands(patch_keys, patches, split.patch_count, unused, strands + count);
}

/* Sums the synapses of one compartment by delay. */
static synapse *sum_compartment(const synapse *synapses, uint32_t count, synapse *out)
{
    enum { LARGEST_STEP = 127 << 8 }; /* mixed formats hold it too */
    int64_t sums[SPK_MAX_DELAY + 1];
    uint64_t delays = 0;
    for (uint32_t i = 0; i < count; i++) {
        unsigned delay = synapses[i].delay;
        sums[delay] = (delays >> delay & 1 ? sums[delay] : 0) + synapses[i].weight;
        delays |= (uint64_t)1 << delay;
    }
    for (; delays; delays &= delays - 1) {
        uint8_t delay = (uint8_t)__builtin_ctzll(delays);
        for (int64_t rest = sums[delay]; rest; rest -= out++->weight) {
            int64_t weight = llabs(rest) <= INT16_MAX ? rest : rest < 0 ? -LARGEST_STEP : LARGEST_STEP;
            *out = (synapse){.weight = (int16_t)weight, .compartment = synapses->compartment, .delay = delay};
        }
    }
    return out;
}

bool sum_repeats(synapse_list *list, pool *owner)
{
    bool repeats = false;
    for (uint32_t i = 1; i < list->count; i++)
        repeats |= list->synapses[i].compartment == list->synapses[i - 1].compartment;
    if (!repeats)
        return true;
    synapse *room = pool_resize(owner, NULL, list->count, 2 * sizeof *room);
    if (!room)
        return false;
    synapse *out = room;
    for (uint32_t first = 0, end; first < list->count; first = end) {
        for (end = first + 1; end < list->count; end++)
            if (list->synapses[end].compartment != list->synapses[first].compartment)
                break;
        if (end - first == 1)
            *out++ = list->synapses[first];
        else
            out = sum_compartment(list->synapses + first, end - first, out);
    }
    list->synapses = room;
    list->count = (uint32_t)(out - room);
    return true;
}

/* Two fields of 8 bits hold any weight. */
static last_resort wrap_and_patch(demand needs)
{
    last_resort resort = {.how = plain_decomposition(1), .digits.count = 2};
    unsigned shift = demand_shift(needs), bit = shift + MAX_WEIGHT_BITS;
    resort.how.split = SPLIT_WRAP;
    resort.how.bit = (uint8_t)bit;
    resort.digits.needs[0] =
        (demand){-(1 << (bit - 1)), (1 << (bit - 1)) - (1 << shift), 1U << shift, needs.delays_ored};
    int largest = (INT16_MAX >> MIN(bit, 14)) << MIN(bit, 14);
    int lowest = needs.lowest - body_of(SPLIT_WRAP, bit, needs.lowest);
    int highest = needs.highest - body_of(SPLIT_WRAP, bit, needs.highest);
    resort.digits.needs[1] =
        (demand){MAX(lowest, -largest), MIN(highest, largest), MIN(1U << bit, HALF_RANGE), needs.delays_ored};
    return resort;
}

bool last_resort_for(demand needs, const spk_chip *chip, unsigned max_formats, last_resort *resort)
{
    const unsigned width = chip_widest_weight(chip);
    *resort = (last_resort){.how = plain_decomposition(1), .digits = {.needs = {needs}, .count = 1}};
    if (demand_fits(needs, chip->weight_bits))
        return true;
    /* Narrower fields leave most weights a patch, and digits serve those better. */
    if (width == MAX_WEIGHT_BITS && max_formats > 1) {
        *resort = wrap_and_patch(needs);
        return true;
    }
    resort->how.split = SPLIT_DIGITS;
    return digits_for(needs, width, max_formats, &resort->digits);
}
