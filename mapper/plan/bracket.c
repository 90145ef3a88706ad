#include "mapper/plan/bracket.h"

#include <math.h>

#include "mapper/plan/strain.h"

/* The search ends when this share of the cores is in doubt. Clustering takes longer, and varies more.
 * Rough cuts only say where it should start. */
static const double PRECISION = 0.02, CLUSTERED_PRECISION = 0.04, ROUGH_PRECISION = 0.12;
/* What clustering is first taken to leave of the load of a rough cut. Without groups to shrink, it saves what
 * a cut of a random graph can: a share that falls with the root of the fan-out. */
static const double CLUSTERING_SAVES = 0.87, UNGROUPED_SAVING = 0.22;
/* A neuron that relief moves needs new axons for its sources, so relief takes more cores than a new cut
 * would. A core's worth of excess counts as EXCESS_COST cores, or as MISFIT_COST if the plan does not fit as
 * a whole. */
static const double EXCESS_COST = 8, MISFIT_COST = 100, DOUBT_COST = 2;
/* The gain comes from the secant's slope, of log load over log cores. It is measured only over a change in
 * cores of at least LEAST_GROWTH. */
static const double MOST_GAIN = 2.5, LEAST_GROWTH = 0.1;
/* It holds for loads between these. */
static const double LEAST_GAINED = 0.8, MOST_GAINED = 2;
enum { MOST_CUTS = 24, PATIENCE = 3 };

standing standing_of(const plan *of)
{
    standing found = {.messages = plan_total(of).messages};
    double excess = 0;
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++) {
        double load = loose_load(of, core), over = core_overload(of, core);
        bool helpless = !core_is_pliable(core) &&
                        (core->first_piece == NONE || plan_piece(of, core->first_piece)->box.anchor);
        found.loose_cores += core->loose_count > 0;
        found.load += core_is_pliable(core) ? load : MIN(load, 1);
        found.excess += core_is_pliable(core) ? MAX(0, load - 1) : 0;
        found.strained_cores += core_is_pliable(core) && load > 1;
        found.overfull_cores += core_is_pliable(core) && over > 0 && load > 1;
        excess += helpless ? 0 : over;
    }
    found.fits = found.excess <= PRECISION * found.loose_cores &&
                 found.load <= (1 + PRECISION / 4) * found.loose_cores;
    /* Once relief begins, it also trims the cores that were only in doubt, and fills their neighbours. */
    if (excess > 0)
        excess = MAX(excess, DOUBT_COST * found.excess);
    excess += of->homeless * (double)of->cores.count;
    found.expected_cores = (double)of->cores.count + ceil(excess * (found.fits ? EXCESS_COST : MISFIT_COST));
    return found;
}

bracket bracket_open(bool only_rises)
{
    return (bracket){.plenty = UINT32_MAX, .gain = 1, .only_rises = only_rises};
}

static void note_standing(bracket *known, const standing *found, bool uneven, cut_mode mode)
{
    uint32_t cores = found->loose_cores;
    /* Clustering into as many parts again only corrects the last cut, which may even it out. */
    bool by_chance = mode != CUT_BY_CLUSTERING || cores == known->last.loose_cores;
    double growth = known->cuts++ ? log((double)cores / known->last.loose_cores) : 0;
    if (fabs(growth) > LEAST_GROWTH)
        known->gain = 1 / MIN(1, MAX(1 / MOST_GAIN, 1 - log(found->load / known->last.load) / growth));
    known->last = *found;
    known->cuts_since_fit += known->has_fitted;
    known->has_fitted |= found->fits;
    /* Load only grows with the cores, so what was too few before had worse weights. */
    if (cores >= known->too_few && found->load < (1 - PRECISION) * known->too_few)
        known->too_few = 0;
    if (found->fits && !uneven && cores < known->plenty) {
        known->plenty = cores;
        known->cuts_since_fit = 0;
    } else if (found->load > cores) {
        known->too_few = MAX(known->too_few, cores);
    }
    /* Where cores differ by chance, all must keep a margin for the fullest. */
    if (uneven && by_chance && found->load < (1 + PRECISION) * cores)
        known->margin += found->excess / MAX(found->strained_cores, 2 * found->overfull_cores);
}

/* Loads compare only on as many cores, since more cores mean more lists. */
static double load_on(const standing *from, uint32_t cores, double gain)
{
    return from->load * pow((double)cores / from->loose_cores, 1 - 1 / gain);
}

/* A rough cut that has settled is clustered. If that gains nothing, as where nets are scattered, the rough
 * one returns. That verdict holds only near the cores that it was reached on. */
static bool change_mode(bracket *known, loose_cut *loose, uint32_t wanted, bool settled)
{
    uint32_t rough_cores = known->rough_cores;
    standing rough = known->rough;
    bool outgrown = loose->mode == CUT_IN_ORDER && rough_cores &&
                    known->last.loose_cores > (1 + ROUGH_PRECISION) * rough.loose_cores;
    if ((loose->mode == CUT_ROUGHLY || outgrown) && settled) {
        if (!loose_begin_clustering(loose))
            return false;
        loose_scale(loose, known->ungrouped ? 1 - UNGROUPED_SAVING / sqrt(loose->fan_out) : CLUSTERING_SAVES);
        rough_cores = MAX(wanted, known->last.loose_cores);
        rough = known->last;
    } else if (loose->mode == CUT_BY_CLUSTERING && rough_cores && !known->last.fits &&
               known->last.load >= load_on(&rough, known->last.loose_cores, known->gain)) {
        loose->mode = CUT_IN_ORDER;
        loose_scale_to(loose, rough_cores);
    } else {
        return false;
    }
    *known = (bracket){.plenty = UINT32_MAX, .gain = known->gain, .rough_cores = rough_cores, .rough = rough};
    return true;
}

static bool is_closed(const bracket *known)
{
    return known->too_few && known->plenty < UINT32_MAX;
}

/* Whether another cut would be no better than the best. */
static bool is_settled(const bracket *known, cut_mode mode, uint32_t wanted, bool fits)
{
    uint32_t cores = known->last.loose_cores;
    uint32_t doubt = (uint32_t)(mode == CUT_IN_ORDER  ? round(cores * PRECISION)
                                : mode == CUT_ROUGHLY ? round(cores * ROUGH_PRECISION)
                                                      : cores * CLUSTERED_PRECISION);
    if (known->cuts_since_fit == PATIENCE || known->cuts == MOST_CUTS)
        return true;
    /* Without groups, the load hardly depends on the cores, so it is about the root. */
    if (mode == CUT_ROUGHLY && known->ungrouped && known->last.load < MOST_GAINED * cores)
        return true;
    if (is_closed(known) && known->plenty <= known->too_few + 1 + doubt)
        return true;
    bool none_to_spare = wanted + doubt >= cores;
    return fits ? none_to_spare || known->only_rises
                : mode == CUT_ROUGHLY && none_to_spare && wanted <= cores + doubt;
}

bool bracket_narrow(bracket *known, loose_cut *loose, const plan *tried, const fanout *sent,
                    const standing *found)
{
    uint32_t cores = found->loose_cores;
    bool uneven = loose->mode != CUT_ROUGHLY && found->overfull_cores > PRECISION * cores;
    bool stuck =
        known->cuts && found->loose_cores == known->last.loose_cores && found->load == known->last.load;
    note_standing(known, found, uneven, loose->mode);
    /* The gain so far was that of groups. */
    known->gain = tried->groups.futile && !known->ungrouped ? 1 : known->gain;
    known->ungrouped = tried->groups.futile;
    loose_reweigh(loose, tried, sent);
    if (known->plenty == cores && !known->cuts_since_fit)
        loose_save(loose);
    /* On each core's own load, the gain would overfill those that were light by chance. */
    double mean_load = MAX(LEAST_GAINED, MIN(found->load / MAX(cores, 1), MOST_GAINED));
    loose_scale(loose, pow(mean_load, known->gain - 1) * (1 + known->margin));
    uint32_t wanted = loose_cores_wanted(loose);
    bool settled = stuck || is_settled(known, loose->mode, wanted, found->fits && !uneven);
    cut_mode mode = loose->mode;
    if (change_mode(known, loose, wanted, settled))
        return false;
    if (loose->mode != mode)
        settled = stuck || is_settled(known, loose->mode, wanted, found->fits && !uneven);
    /* Beyond so many cores, one group no longer has the slots to reach them all, and more only do worse. */
    double furthest = tried->shared->limit[SPK_OUTPUT_SLOTS] / axon_slots(SPK_POP32, true);
    if (!settled && is_closed(known) && (wanted <= known->too_few || wanted >= known->plenty))
        loose_scale_to(loose, (known->too_few + known->plenty) / 2.0);
    else if (!settled && cores < furthest * (1 - PRECISION) && found->load < furthest && wanted > furthest)
        loose_scale_to(loose, furthest);
    if (settled && known->plenty < UINT32_MAX)
        loose_restore(loose);
    return settled;
}
