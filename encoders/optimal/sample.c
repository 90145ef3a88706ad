#include "encoders/optimal/sample.h"

enum {
    KINDS = 256,
    /* The sample has about this many synapses and one in so many of the rest, within these numbers of lists.
     */
    SAMPLE_SYNAPSES = 1000,
    SAMPLE_SHARE = 32,
    FEWEST_LISTS = 6,
    MOST_LISTS = 56,
    MOST_LISTS_AGAIN = 240, /* when the first sample did not do */
    /* Every kind with one part in so many of the core's bulk is in the sample, so that no small layer is
       missed. */
    NOTABLE_SHARE = 128,
    /* A list's bulk is its synapses, and so many for its fixed bits. */
    HEADER_SYNAPSES = 8,
    FURTHEST_LOOK = 64
};

/* Two kinds that share a number only get sampled together. */
static uint8_t kind_of(synapse_list list, demand needs)
{
    uint64_t signs = (needs.lowest < 0) * 2U + (needs.highest > 0), size = bit_width(list.count) / 2;
    uint64_t magnitude = bit_width((uint32_t)MAX(needs.highest, -needs.lowest)) / 3;
    return (uint8_t)hash_mix(0, signs | size << 8 | magnitude << 16 | list.stride << 24 |
                                    (uint64_t)(needs.delays_ored != 0) << 32);
}

/* Lists that are padded to one length. */
typedef struct padded_group {
    demand needs;
    uint64_t synapses;
    uint32_t stride, last_compartment;
} padded_group;

static spk_format staple_for(const spk_chip *chip, const padded_group *group)
{
    spk_format format = {.compression = SPK_DENSE,
                         .index_bits =
                             (uint8_t)index_bits_for(group->last_compartment / MAX(group->stride, 1)),
                         .index_mult = (uint8_t)(group->stride - 1)};
    return group->synapses && chip_has_compression(chip, SPK_DENSE) &&
                   format_meet(&format, group->needs, chip->weight_bits)
               ? format
               : (spk_format){0};
}

bool survey_lists(const spk_chip *chip, const synapse_list *lists, size_t count, pool *scratch, survey *core)
{
    synapse_list *summed = pool_resize(scratch, NULL, count, sizeof *summed);
    uint8_t *kinds = POOL_NEW(scratch, uint8_t, count);
    if (!summed || !kinds)
        return false;
    *core = (survey){.chip = chip, .lists = summed, .kinds = kinds, .count = count, .compartments = 1};
    demand all = {0};
    padded_group open = {0}, largest = {0};
    for (size_t i = 0; i < count; i++) {
        synapse_list *list = &summed[i];
        *list = lists[i];
        if (!sum_repeats(list, scratch))
            return false;
        open = list->padded_with_previous ? open : (padded_group){.stride = list->stride};
        if (!list->count)
            continue;
        demand needs = demand_of(list->synapses, list->count);
        demand_merge(&all, needs);
        demand_merge(&open.needs, needs);
        open.synapses += list->count;
        open.last_compartment = MAX(open.last_compartment, list->synapses[list->count - 1].compartment);
        largest = list->padded_with_previous && open.synapses > largest.synapses ? open : largest;
        kinds[i] = kind_of(*list, needs);
        core->longest = MAX(core->longest, list->count);
        core->compartments = MAX(core->compartments, list->synapses[list->count - 1].compartment + 1U);
    }
    core->needs = all;
    core->staple = staple_for(chip, &largest);
    return true;
}

/* A kind's lists are sampled in equal parts, one at random from each: a fixed step could fall in with a
 * kernel's. */
typedef struct stratum {
    uint64_t bulk;
    uint32_t lists, parts;
    uint32_t passed, part, picked;
    size_t unseen; /* the first list after the last pick */
} stratum;

static void share_out(const survey *core, stratum *strata)
{
    uint64_t lists = 0, bulk = 0;
    for (size_t i = 0; i < core->count; i++) {
        if (!core->lists[i].count)
            continue;
        strata[core->kinds[i]].lists++;
        strata[core->kinds[i]].bulk += core->lists[i].count + HEADER_SYNAPSES;
        lists++;
        bulk += core->lists[i].count + HEADER_SYNAPSES;
    }
    uint64_t synapses = bulk - lists * HEADER_SYNAPSES;
    uint64_t wanted = MIN(lists * (SAMPLE_SYNAPSES + synapses / SAMPLE_SHARE) / MAX(synapses, 1),
                          core->draw ? MOST_LISTS_AGAIN : MOST_LISTS);
    for (stratum *kind = strata; kind < strata + KINDS; kind++) {
        if (!kind->lists)
            continue;
        uint64_t by_number = wanted * kind->lists / lists, by_bulk = FEWEST_LISTS * kind->bulk / bulk;
        uint64_t parts = MAX(MAX(by_number, by_bulk), kind->bulk * NOTABLE_SHARE >= bulk);
        kind->parts = (uint32_t)MIN(parts, kind->lists);
    }
}

static uint32_t part_start(const stratum *kind, uint32_t part)
{
    return (uint32_t)((uint64_t)part * kind->lists / kind->parts);
}

/* Grows with the bits that a list needs. */
static uint64_t heft(synapse_list list)
{
    enum { POSITION_BITS = 3 };
    uint64_t bits = 0;
    for (uint32_t i = 0; i < list.count; i++)
        bits += POSITION_BITS + bit_width((unsigned)abs(list.synapses[i].weight) | 1);
    return bits;
}

/* Of lists that are padded to one length, the formats must suit the longest. Looks back as far as `first`. */
static synapse_list heaviest_near(const survey *core, size_t place, size_t first)
{
    synapse_list heaviest = core->lists[place];
    uint64_t most = heft(heaviest);
    for (size_t left = MIN(place - first, FURTHEST_LOOK);
         left-- && core->lists[place].padded_with_previous;) {
        uint64_t other = heft(core->lists[--place]);
        heaviest = other > most ? core->lists[place] : heaviest;
        most = MAX(most, other);
    }
    return heaviest;
}

size_t sample_lists(const survey *core, sampled_list *sample)
{
    _Static_assert(MOST_LISTS_AGAIN + FEWEST_LISTS + NOTABLE_SHARE <= MAX_SAMPLE, "the sample has room");
    stratum strata[KINDS] = {0};
    share_out(core, strata);
    rng generator = {core->draw};
    size_t count = 0;
    for (size_t i = 0; i < core->count; i++) {
        stratum *kind = &strata[core->kinds[i]];
        if (!core->lists[i].count || kind->part == kind->parts)
            continue;
        if (!kind->passed)
            kind->picked = rng_below(&generator, part_start(kind, 1));
        if (kind->passed++ != kind->picked)
            continue;
        uint32_t start = part_start(kind, kind->part), end = part_start(kind, ++kind->part);
        sample[count++] = (sampled_list){heaviest_near(core, i, kind->unseen), end - start};
        kind->picked = end + rng_below(&generator, part_start(kind, kind->part + 1) - end);
        kind->unseen = i + 1;
    }
    return count;
}
