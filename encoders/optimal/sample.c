#include "encoders/optimal/sample.h"

enum {
    STRATA = 256,
    /* It has about SAMPLE_SYNAPSES plus 1 / SAMPLE_SHARE of the core's, within these numbers of lists. */
    SAMPLE_SYNAPSES = 1000,
    SAMPLE_SHARE = 32,
    FEWEST_LISTS = 6,
    MOST_LISTS = 56,
    MOST_LISTS_AGAIN = 240, /* when the first sample did not do */
    /* A list's bulk is its synapses, and so many for its fixed bits. */
    HEADER_SYNAPSES = 8,
    /* Any stratum with 1 / NOTABLE_SHARE of the bulk is sampled, so that no small layer is missed. */
    NOTABLE_SHARE = 128,
    FURTHEST_LOOK = 64 /* lists, in heaviest_near */
};

/* A hash of what decides its formats. A collision only joins two strata. */
static uint8_t stratum_of(synapse_list list, demand needs)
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

static spk_format group_format_for(const spk_chip *chip, const padded_group *group)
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

bool survey_lists(encoder_choice choice, const synapse_list *lists, size_t count, pool *scratch,
                  core_survey *core)
{
    synapse_list *summed = pool_resize(scratch, NULL, count, sizeof *summed);
    uint8_t *strata = POOL_NEW(scratch, uint8_t, count);
    if (!summed || !strata)
        return false;
    *core = (core_survey){.chip = choice.chip,
                          .lists = summed,
                          .strata = strata,
                          .count = count,
                          .compartments = 1,
                          .draw = choice.draw,
                          .spares_synapses = choice.spares_synapses};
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
        strata[i] = stratum_of(*list, needs);
        core->longest = MAX(core->longest, list->count);
        core->compartments = MAX(core->compartments, list->synapses[list->count - 1].compartment + 1U);
    }
    core->needs = all;
    core->group_format = group_format_for(choice.chip, &largest);
    return true;
}

/* A stratum's lists are cut into equal intervals, and one is picked at random from each. A fixed step could
 * coincide with a kernel's period. */
typedef struct stratum {
    uint64_t bulk;
    uint32_t lists, intervals;
    uint32_t passed, interval, picked; /* lists so far; the interval in hand; the list to take from it */
    size_t unseen;                     /* the first list after the last pick */
} stratum;

static void allocate_sample(const core_survey *core, stratum *strata)
{
    uint64_t lists = 0, bulk = 0;
    for (size_t i = 0; i < core->count; i++) {
        if (!core->lists[i].count)
            continue;
        strata[core->strata[i]].lists++;
        strata[core->strata[i]].bulk += core->lists[i].count + HEADER_SYNAPSES;
        lists++;
        bulk += core->lists[i].count + HEADER_SYNAPSES;
    }
    uint64_t synapses = bulk - lists * HEADER_SYNAPSES;
    uint64_t wanted = MIN(lists * (SAMPLE_SYNAPSES + synapses / SAMPLE_SHARE) / MAX(synapses, 1),
                          core->draw ? MOST_LISTS_AGAIN : MOST_LISTS);
    for (stratum *own = strata; own < strata + STRATA; own++) {
        if (!own->lists)
            continue;
        uint64_t by_number = wanted * own->lists / lists, by_bulk = FEWEST_LISTS * own->bulk / bulk;
        uint64_t intervals = MAX(MAX(by_number, by_bulk), own->bulk * NOTABLE_SHARE >= bulk);
        own->intervals = (uint32_t)MIN(intervals, own->lists);
    }
}

static uint32_t interval_start(const stratum *own, uint32_t interval)
{
    return (uint32_t)((uint64_t)interval * own->lists / own->intervals);
}

/* Only for comparing lists. */
static uint64_t rough_bits(synapse_list list)
{
    enum { POSITION_BITS = 3 };
    uint64_t bits = 0;
    for (uint32_t i = 0; i < list.count; i++)
        bits += POSITION_BITS + bit_width((unsigned)abs(list.synapses[i].weight) | 1);
    return bits;
}

/* Of lists that are padded to one length, the formats must suit the longest. Looks back as far as `first`. */
static synapse_list heaviest_near(const core_survey *core, size_t place, size_t first)
{
    synapse_list heaviest = core->lists[place];
    uint64_t most = rough_bits(heaviest);
    for (size_t left = MIN(place - first, FURTHEST_LOOK);
         left-- && core->lists[place].padded_with_previous;) {
        uint64_t other = rough_bits(core->lists[--place]);
        heaviest = other > most ? core->lists[place] : heaviest;
        most = MAX(most, other);
    }
    return heaviest;
}

size_t sample_lists(const core_survey *core, sampled_list *sample)
{
    _Static_assert(MOST_LISTS_AGAIN + FEWEST_LISTS + NOTABLE_SHARE <= MAX_SAMPLE, "the sample has room");
    stratum strata[STRATA] = {0};
    allocate_sample(core, strata);
    rng generator = {core->draw};
    size_t count = 0;
    for (size_t i = 0; i < core->count; i++) {
        stratum *own = &strata[core->strata[i]];
        if (!core->lists[i].count || own->interval == own->intervals)
            continue;
        if (!own->passed)
            own->picked = rng_below(&generator, interval_start(own, 1));
        if (own->passed++ != own->picked)
            continue;
        uint32_t start = interval_start(own, own->interval), end = interval_start(own, ++own->interval);
        sample[count++] = (sampled_list){heaviest_near(core, i, own->unseen), end - start};
        own->picked = end + rng_below(&generator, interval_start(own, own->interval + 1) - end);
        own->unseen = i + 1;
    }
    return count;
}
