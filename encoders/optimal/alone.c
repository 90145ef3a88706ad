/* The optimal encoder on one list, with any formats. */
#include "encoders/optimal/estimate.h"
#include "encoders/optimal/optimal.h"
#include "encoders/optimal/trials.h"

enum {
    MOST_PLANS = 8,
    /* A cut may come in below its estimate by a header, and about one part in so many. */
    OPTIMISM = 64
};

/* Weights that no one format holds. Estimates are too rough for a short list, so every bit is tried. */
static void try_each_parting(search *s, synapse_list list, plan how, unsigned shift)
{
    enum { HIGHEST_BIT = 14 };
    for (how.bit = (uint8_t)(shift + 1); how.bit <= MIN(shift + MAX_WEIGHT_BITS, HIGHEST_BIT); how.bit++)
        for (how.parting = PART_WRAP; how.parting <= PART_ROUND_DOWN; how.parting++)
            search_try(s, list, how);
}

static void search_alone(search *s, synapse_list list)
{
    if (list.count <= MAX_GROUPED)
        search_judge(s, group_freely(list, s->next.room, s->next.entries));
    census counts;
    census_take(&counts, spk_chip_default(), s->resort, list);
    plan plain = plain_plan(common_stride(list)), by_sign = plain;
    by_sign.by_sign = true;
    bool plain_due = true, by_sign_due = demand_is_mixed(counts.needs);

    guess guesses[MOST_PLANS];
    for (size_t i = 0, count = guess_plans(&counts, plain.stride, guesses, MOST_PLANS); i < count; i++) {
        if (guesses[i].bits > s->best.bits + s->best.bits / OPTIMISM + TYPICAL_HEADER_BITS)
            break;
        search_try(s, list, guesses[i].plan);
        plain_due &= !plans_equal(&guesses[i].plan, &plain);
        by_sign_due &= !plans_equal(&guesses[i].plan, &by_sign);
    }
    /* These two hold every classic encoder's cut. */
    if (plain_due)
        search_try(s, list, plain);
    if (by_sign_due)
        search_try(s, list, by_sign);
    bool wide = demand_bits(counts.needs) > MAX_WEIGHT_BITS + 1;
    if (wide && list.count <= SPK_MAX_ENTRY_SYNAPSES)
        try_each_parting(s, list, plain, demand_shift(counts.needs));
    if (wide || !s->best.count)
        search_try(s, list, s->resort->plan);
}

const entry *optimal_encode_alone(synapse_list list, pool *owner, size_t *count)
{
    search s;
    last_resort resort;
    if (!sum_repeats(&list, owner))
        return NULL;
    last_resort_for(demand_of(list.synapses, list.count), spk_chip_default(), SPK_MAX_FORMATS, &resort);
    if (!search_start(&s, NULL, &resort, list.count, owner))
        return NULL;
    search_forget(&s);
    if (list.count)
        search_alone(&s, list);
    *count = s.best.count;
    return s.best.entries;
}
