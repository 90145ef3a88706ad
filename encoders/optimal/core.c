/* The optimal encoder on a core's lists: formats are chosen once, and then each list tries the chosen plans.
 */
#include <assert.h>

#include "base/error.h"
#include "encoders/optimal/choose.h"
#include "encoders/optimal/estimate.h"
#include "encoders/optimal/optimal.h"
#include "encoders/optimal/trials.h"

enum {
    /* A cut may come in below its estimate by one part in so many, and by at most so many bits. */
    OPTIMISM = 32,
    MOST_OPTIMISM = 16,
    /* A plan's record starts as if it had met its estimates for so many bits. */
    TRUST_BITS = 1024,
    /* One list worsens a record by at most one part in so many, and one that sits out mends it a little. */
    WORST_MISS = 8,
    IDLE_SHARE = 64,
    /* Of one entry of up to so many synapses, another plan seldom saves more than one part in so many. */
    FEW_SYNAPSES = 8,
    LIKELY_SAVING = 8,
    SPARED_FILLER_BITS = 8 /* what is spent to save one */
};

/* What a plan took in this core, beside what it was estimated to take with ideal formats. */
typedef struct record {
    uint64_t taken, estimated;
} record;

typedef struct core_search {
    search search;
    selection chosen;
    const survey *core;
    record records[MAX_CHOSEN_PLANS];
    uint64_t plain_words; /* the estimate without patches, for the last list that was estimated */
} core_search;

static void record_outcome(record *r, uint64_t estimated, uint64_t taken)
{
    r->taken += MIN(taken, estimated + estimated / WORST_MISS);
    r->estimated += estimated;
    /* Older lists fade, since they may be another layer's. */
    if (r->estimated > 32 * TRUST_BITS)
        *r = (record){r->taken / 2, r->estimated / 2};
}

/* The chosen plans that suit the list, by their corrected estimates. Where padding leaves room for a plan
 * without patches, that comes first. */
static size_t rank_plans(core_search *c, synapse_list list, uint32_t *estimates, guess *guesses)
{
    census counts;
    census_take(&counts, c->core->chip, &c->core->resort, list);
    size_t count = 0;
    c->plain_words = UINT64_MAX;
    for (uint32_t i = 0; i < c->chosen.plan_count; i++) {
        plan how = c->chosen.plans[i];
        if (list.stride % how.stride || (estimates[i] = estimate_plan(&counts, how)) >= HOPELESS)
            continue;
        const record *r = &c->records[i];
        uint32_t bits = (uint32_t)(estimates[i] * (r->taken + TRUST_BITS) / (r->estimated + TRUST_BITS));
        if (how.parting == PART_NOTHING) {
            c->plain_words = MIN(c->plain_words, list_words(bits));
            bits = list_words(bits) <= c->search.allowance ? 0 : bits;
        }
        count = keep_guess(guesses, count, MAX_CHOSEN_PLANS, (guess){how, bits, i});
    }
    return count;
}

/* In a padded or a short list, the plan of the list before usually reaches the fewest words that can be had,
 * and spares the estimates. Patches are not repeated where they may be needless. */
static bool repeat_last_plan(core_search *c, synapse_list list)
{
    search *s = &c->search;
    plan last = s->best.plan;
    bool promising = last.parting == PART_NOTHING ? s->allowance || list.count <= FEW_SYNAPSES
                                                  : s->allowance && c->plain_words > s->allowance;
    if (!promising || !last.stride || list.stride % last.stride)
        return false;
    uint64_t bits = search_try(s, list, last), words = list_words(bits);
    return words <= MAX(s->allowance, 1) || (s->best.count == 1 && list.count <= FEW_SYNAPSES &&
                                             list_words(bits - bits / LIKELY_SAVING) == words);
}

/* Tries plans while one may still save a word. A list that would lengthen others is worth a longer search. */
static void search_in_core(core_search *c, synapse_list list)
{
    search *s = &c->search;
    if (repeat_last_plan(c, list))
        return;
    guess guesses[MAX_CHOSEN_PLANS];
    uint32_t estimates[MAX_CHOSEN_PLANS];
    size_t count = rank_plans(c, list, estimates, guesses);
    for (const guess *next = guesses; next < guesses + count; next++) {
        uint32_t estimate = estimates[next->place];
        uint32_t hope = s->allowance ? next->bits / WORST_MISS : MIN(next->bits / OPTIMISM, MOST_OPTIMISM);
        bool spares_patches = next->plan.parting == PART_NOTHING && s->best.plan.parting != PART_NOTHING &&
                              search_size(s, next->bits) == search_size(s, s->best.bits);
        if (spares_patches || search_size(s, next->bits - hope) < search_size(s, s->best.bits))
            record_outcome(&c->records[next->place], estimate, search_try(s, list, next->plan));
        else
            record_outcome(&c->records[next->place], estimate / IDLE_SHARE, estimate / IDLE_SHARE);
    }
    if (!s->best.count)
        search_try(s, list, c->core->resort.plan);
    assert(s->best.count);
}

static bool encode_core(const survey *core, unsigned max_formats, pool *scratch, entry_sink sink)
{
    core_search c = {.core = core};
    search *s = &c.search;
    if (!choose_formats(core, max_formats, scratch, &c.chosen))
        return false;
    palette *formats =
        palette_create(c.chosen.formats, c.chosen.format_count,
                       (size_t)core->longest * MAX(core->resort.parts.growth, MAX_REPEATS),
                       core->compartments, core->spares_synapses ? SPARED_FILLER_BITS : 0, scratch);
    if (!formats || !search_start(s, formats, &core->resort, core->longest, scratch))
        return false;
    for (size_t i = 0; i < core->count; i++) {
        s->allowance =
            core->lists[i].padded_with_previous ? search_size(s, s->best.count ? s->best.bits : 0) : 0;
        search_forget(s);
        if (core->lists[i].count)
            search_in_core(&c, core->lists[i]);
        if (!sink.take(sink.context, s->best.entries, s->best.count))
            return false;
    }
    return true;
}

bool optimal_encode_core(const synapse_list *lists, size_t count, encoder_choice choice, entry_sink sink,
                         spk_error *err)
{
    pool scratch = {0};
    survey core;
    bool done = survey_lists(choice.chip, lists, count, &scratch, &core) || fail_memory(err);
    unsigned max_formats = choice.max_formats;
    core.draw = choice.draw;
    core.spares_synapses = choice.spares_synapses;
    if (done && !last_resort_for(core.needs, choice.chip, max_formats, &core.resort))
        done = fail_as(err, SPK_NO_FIT,
                       "weights from %d to %d need more than %u synapse format%s of up to %u bits",
                       core.needs.lowest, core.needs.highest, max_formats, max_formats == 1 ? "" : "s",
                       chip_widest_weight(choice.chip));
    if (done && !encode_core(&core, max_formats, &scratch, sink))
        done = fail_memory(err);
    pool_free(&scratch);
    return done;
}
