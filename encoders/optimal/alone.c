/* The optimal encoder on one list, with any formats. */
#include "encoders/optimal/estimate.h"
#include "encoders/optimal/optimal.h"
#include "encoders/optimal/trials.h"

enum {
    MOST_TRIED = 8,
    /* A cut may come in below its estimate by a header, and about 1 / OPTIMISM. */
    OPTIMISM = 64
};

/* For weights that no one format holds. Estimates are too rough for a short list, so every bit is tried. */
static void try_each_split(list_trials *trials, synapse_list list, decomposition how, unsigned shift)
{
    enum { HIGHEST_BIT = 14 };
    for (how.bit = (uint8_t)(shift + 1); how.bit <= MIN(shift + MAX_WEIGHT_BITS, HIGHEST_BIT); how.bit++)
        for (how.split = SPLIT_WRAP; how.split <= SPLIT_ROUND_DOWN; how.split++)
            trials_run(trials, list, how);
}

static void try_decompositions(list_trials *trials, synapse_list list)
{
    if (list.count <= MAX_GROUPED)
        trials_keep_best(trials, group_freely(list, trials->next.room, trials->next.entries));
    list_census counts;
    census_take(&counts, spk_chip_default(), trials->resort, list);
    decomposition plain = plain_decomposition(common_stride(list)), by_sign = plain;
    by_sign.by_sign = true;
    bool plain_untried = true, by_sign_untried = demand_is_mixed(counts.needs);

    decomposition_ranking ranking;
    ranking_start(&ranking, MOST_TRIED);
    rank_decompositions(&counts, plain.stride, &ranking);
    for (const ranked_decomposition *next = ranking.items; next < ranking.items + ranking.count; next++) {
        if (next->bits > trials->best.bits + trials->best.bits / OPTIMISM + TYPICAL_HEADER_BITS)
            break;
        trials_run(trials, list, next->how);
        plain_untried &= !decompositions_equal(&next->how, &plain);
        by_sign_untried &= !decompositions_equal(&next->how, &by_sign);
    }
    /* Every classic encoder's result is a cut of one of these two, so none can be shorter. */
    if (plain_untried)
        trials_run(trials, list, plain);
    if (by_sign_untried)
        trials_run(trials, list, by_sign);
    bool wide = demand_bits(counts.needs) > MAX_WEIGHT_BITS + 1;
    if (wide && list.count <= SPK_MAX_ENTRY_SYNAPSES)
        try_each_split(trials, list, plain, demand_shift(counts.needs));
    if (wide || !trials->best.count)
        trials_run(trials, list, trials->resort->how);
}

const entry *optimal_encode_alone(synapse_list list, pool *owner, size_t *count)
{
    list_trials trials;
    last_resort resort;
    if (!sum_repeats(&list, owner))
        return NULL;
    last_resort_for(demand_of(list.synapses, list.count), spk_chip_default(), SPK_MAX_FORMATS, &resort);
    if (!trials_start(&trials, NULL, &resort, list.count, owner))
        return NULL;
    trials_reset(&trials);
    if (list.count)
        try_decompositions(&trials, list);
    *count = trials.best.count;
    return trials.best.entries;
}
