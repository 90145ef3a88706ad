#include "encoders/optimal.h"

#include <assert.h>

#include "base/error.h"
#include "encoders/choose.h"
#include "encoders/cut.h"
#include "encoders/estimate.h"

enum {
    /* A cut may come in below its estimate by one part in so many, and in a core by at most so many bits. */
    OPTIMISM = 32,
    MOST_OPTIMISM = 16,
    /* How many plans a list alone is tried with. */
    PLANS_ALONE = 8,
    /* A plan's record starts as if it had met its estimates for so many bits. */
    TRUST_BITS = 1024,
    /* One list worsens a record by at most one part in so many, and one that sits out mends it a little. */
    WORST_MISS = 8,
    IDLE_SHARE = 64,
    /* So many synapses usually fit one word. */
    ONE_WORD_SYNAPSES = 3
};

/* A list under one plan. */
typedef struct attempt {
    synapse *room;
    entry *entries;
    size_t count;
    uint64_t bits, rows;
    plan plan;
} attempt;

typedef struct search {
    palette *formats;   /* NULL for any */
    int64_t *costs;     /* for any */
    uint64_t allowance; /* words that the list takes anyway */
    attempt best, next;
} search;

static bool attempt_start(attempt *a, size_t longest, pool *owner)
{
    a->room = pool_resize(owner, NULL, longest, STRAND_ROOM * sizeof *a->room);
    a->entries = pool_resize(owner, NULL, longest, STRAND_GROWTH * sizeof *a->entries);
    return a->room && a->entries;
}

static bool search_start(search *s, size_t longest, pool *owner)
{
    return attempt_start(&s->best, longest, owner) && attempt_start(&s->next, longest, owner);
}

static void forget_best(search *s)
{
    s->best.count = 0;
    s->best.bits = s->best.rows = UINT32_MAX;
}

/* In a core only whole words count, so spare bits go to fewer synapses. */
static uint64_t size_of(const search *s, uint64_t bits)
{
    return s->formats ? MAX(list_words(bits), s->allowance) : bits;
}

/* Keeps the next attempt, whose entries are written, if it is the best so far. */
static uint64_t judge_attempt(search *s, size_t count)
{
    attempt next = {s->next.room, s->next.entries, count, entries_bits(s->next.entries, count), 0,
                    s->next.plan};
    for (size_t i = 0; i < count; i++)
        next.rows += next.entries[i].rows;
    uint64_t size = size_of(s, next.bits), best_size = size_of(s, s->best.bits);
    if (count && (size < best_size || (size == best_size && next.rows < s->best.rows))) {
        s->next = s->best;
        s->best = next;
    }
    return next.bits;
}

/* Returns its bits: UINT32_MAX if the formats cannot hold it. */
static uint64_t try_plan(search *s, synapse_list list, plan how)
{
    strand strands[MAX_STRANDS];
    size_t made = 0;
    s->next.plan = how;
    for (size_t i = 0, count = plan_deal(how, list, s->next.room, strands); i < count; i++) {
        entry *entries = s->next.entries + made;
        size_t added = s->formats ? cut_with_palette(s->formats, strands[i], entries)
                                  : cut_freely(strands[i], s->costs, entries);
        if (!added)
            return UINT32_MAX;
        made += added;
    }
    return judge_attempt(s, made);
}

/* What a plan took in this core, beside what it was estimated to take with ideal formats. */
typedef struct record {
    uint64_t taken, estimated;
} record;

typedef struct core_search {
    search search;
    selection chosen;
    plan resort;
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
    census_take(&counts, list);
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

/* Where no fewer words than the allowance or 1 can be had, the plan of the list before usually reaches that,
 * and spares the estimates. Patches are not repeated where they may be needless. */
static bool repeat_last_plan(core_search *c, synapse_list list)
{
    search *s = &c->search;
    plan last = s->best.plan;
    bool promising = last.parting == PART_NOTHING ? s->allowance || list.count <= ONE_WORD_SYNAPSES
                                                  : s->allowance && c->plain_words > s->allowance;
    if (!promising || !last.stride || list.stride % last.stride)
        return false;
    return list_words(try_plan(s, list, last)) <= MAX(s->allowance, 1);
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
        if (size_of(s, next->bits - hope) < size_of(s, s->best.bits))
            record_outcome(&c->records[next->place], estimate, try_plan(s, list, next->plan));
        else
            record_outcome(&c->records[next->place], estimate / IDLE_SHARE, estimate / IDLE_SHARE);
    }
    if (!s->best.count)
        try_plan(s, list, c->resort);
    assert(s->best.count);
}

static bool survey_lists(const synapse_list *lists, size_t count, pool *scratch, survey *core)
{
    synapse_list *summed = pool_resize(scratch, NULL, count, sizeof *summed);
    if (!summed)
        return false;
    *core = (survey){.lists = summed, .count = count, .compartments = 1};
    demand needs = {0};
    for (size_t i = 0; i < count; i++) {
        synapse_list *list = &summed[i];
        *list = lists[i];
        if (!sum_repeats(list, scratch))
            return false;
        if (!list->count)
            continue;
        demand_merge(&needs, demand_of(list->synapses, list->count));
        core->synapses += list->count;
        core->longest = MAX(core->longest, list->count);
        core->compartments = MAX(core->compartments, list->synapses[list->count - 1].compartment + 1U);
    }
    core->resort = last_resort_for(needs);
    return true;
}

static bool encode_core(const survey *core, unsigned max_formats, pool *scratch, entry_sink sink)
{
    core_search c = {.resort = core->resort.plan};
    search *s = &c.search;
    if (!choose_formats(core, max_formats, scratch, &c.chosen) || !search_start(s, core->longest, scratch))
        return false;
    s->formats = palette_create(c.chosen.formats, c.chosen.format_count, (size_t)core->longest * MAX_REPEATS,
                                core->compartments, scratch);
    if (!s->formats)
        return false;
    for (size_t i = 0; i < core->count; i++) {
        s->allowance = core->lists[i].padded_with_previous ? size_of(s, s->best.count ? s->best.bits : 0) : 0;
        forget_best(s);
        if (core->lists[i].count)
            search_in_core(&c, core->lists[i]);
        if (!sink.take(sink.context, s->best.entries, s->best.count))
            return false;
    }
    return true;
}

bool optimal_encode_core(const synapse_list *lists, size_t count, unsigned max_formats, entry_sink sink,
                         spk_error *err)
{
    pool scratch = {0};
    survey core;
    bool done = survey_lists(lists, count, &scratch, &core) || fail_memory(err);
    if (done && core.resort.count > max_formats)
        done = fail_as(err, SPK_NO_FIT, "these weights need %u synapse formats, but the limit is %u",
                       core.resort.count, max_formats);
    if (done && !encode_core(&core, max_formats, &scratch, sink))
        done = fail_memory(err);
    pool_free(&scratch);
    return done;
}

/* No classic encoder takes fewer bits, since it has one width for all weights of a sign. */
static uint64_t classic_floor(const census *counts)
{
    demand positive = counts->needs, negative = counts->needs;
    positive.lowest = negative.highest = 0;
    unsigned width = MIN(demand_weight_bits(positive), demand_weight_bits(negative));
    return (uint64_t)counts->list.count *
           (demand_is_mixed(counts->needs) ? width : demand_weight_bits(counts->needs));
}

static void search_alone(search *s, synapse_list list)
{
    if (list.count <= MAX_GROUPED)
        judge_attempt(s, group_freely(list, s->next.room, s->next.entries));
    census counts;
    census_take(&counts, list);
    plan plain = plain_plan(common_stride(list)), by_sign = plain;
    by_sign.by_sign = true;
    bool plain_due = true, by_sign_due = demand_is_mixed(counts.needs);

    guess guesses[PLANS_ALONE];
    for (size_t i = 0, count = guess_plans(&counts, plain.stride, guesses, PLANS_ALONE); i < count; i++) {
        if (guesses[i].bits > s->best.bits + s->best.bits / OPTIMISM + TYPICAL_HEADER_BITS)
            break;
        try_plan(s, list, guesses[i].plan);
        plain_due &= !plans_equal(&guesses[i].plan, &plain);
        by_sign_due &= !plans_equal(&guesses[i].plan, &by_sign);
    }
    /* These two hold every classic encoder's cut. */
    if (plain_due && s->best.bits > classic_floor(&counts))
        try_plan(s, list, plain);
    if (by_sign_due && s->best.bits > classic_floor(&counts))
        try_plan(s, list, by_sign);
    if (demand_weight_bits(counts.needs) > MAX_WEIGHT_BITS + 1 || !s->best.count)
        try_plan(s, list, last_resort_for(counts.needs).plan);
}

const entry *optimal_encode_alone(synapse_list list, pool *owner, size_t *count)
{
    search s = {0};
    if (!sum_repeats(&list, owner) || !search_start(&s, list.count, owner) ||
        !(s.costs = POOL_NEW(owner, int64_t, (size_t)list.count * MAX_REPEATS + 1)))
        return NULL;
    forget_best(&s);
    if (list.count)
        search_alone(&s, list);
    *count = s.best.count;
    return s.best.entries;
}
