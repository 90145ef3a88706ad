/* Starts with the formats that the sketch wished for most, and drops the one whose loss costs least until few
 * enough are left. A list may answer a loss with another format for a span, or with another plan. Dropping
 * suits this better than adding, since a plan pays only once all its formats are there. */
#include "encoders/optimal/choose.h"

#include "encoders/optimal/rough_cut.h"

enum {
    MAX_WISHES = 48,
    FORMATS_FOR_STAPLE = 6, /* with no more, none can be spared for it */
    MAX_CANDIDATES = 64,    /* a set of them is a word */
    NO_FORMAT = MAX_CANDIDATES,
    /* A plan is kept if it comes within one part in so many of some list's best. */
    CLOSE_ENOUGH = 32
};

_Static_assert(MAX_WISHES + SPK_MAX_FORMATS < MAX_CANDIDATES, "the resorts and the staple have room");

/* A span's bits in each candidate and, as a guess, in none. */
typedef struct span_prices {
    uint16_t bits[MAX_CANDIDATES + 1];
    uint8_t best, second;
} span_prices;

typedef struct contest {
    const sketch *rough;
    spk_format candidates[MAX_CANDIDATES];
    size_t count;
    uint64_t left;
    uint64_t resorts[SPK_MAX_FORMATS]; /* one of each set must stay */
    const survey *core;
    uint64_t staple;
    span_prices *prices;
} contest;

static void nominate_wishes(contest *c)
{
    wish top[MAX_WISHES];
    size_t count = 0;
    for (const wish *next = c->rough->wishes; next < c->rough->wishes + WISH_SLOTS; next++) {
        if (!next->merit || (count == MAX_WISHES && next->merit <= top[count - 1].merit))
            continue;
        count += count < MAX_WISHES;
        size_t place = count - 1;
        for (; place && top[place - 1].merit < next->merit; place--)
            top[place] = top[place - 1];
        top[place] = *next;
    }
    for (c->count = 0; c->count < count; c->count++)
        c->candidates[c->count] = top[c->count].format;
}

static size_t nominate(contest *c, spk_format format)
{
    for (size_t i = 0; i < c->count; i++)
        if (formats_equal(&c->candidates[i], &format))
            return i;
    c->candidates[c->count] = format;
    return c->count++;
}

static void nominate_resorts(contest *c, const survey *core)
{
    /* Any shape holds any strand, at worst in an entry for each synapse. The last does so best. */
    unsigned shape = SHAPE_SPARSE;
    while (missing_shapes(core->chip)[shape])
        shape--;
    for (unsigned r = 0; r < core->resort.parts.count; r++) {
        spk_format format = {.index_bits = (uint8_t)index_bits_for(core->compartments - 1)};
        format_set_shape(&format, shape);
        format_meet(&format, core->resort.parts.needs[r], core->chip->weight_bits);
        nominate(c, format);
    }
    for (size_t i = 0; i < c->count; i++) {
        const spk_format *format = &c->candidates[i];
        if (format->index_mult || format_last_compartment(format) + 1 < core->compartments)
            continue;
        for (unsigned r = 0; r < core->resort.parts.count; r++)
            c->resorts[r] |= (uint64_t)demand_within(core->resort.parts.needs[r], format_capacity(format))
                             << i;
    }
}

static void rank_formats(const contest *c, span_prices *prices)
{
    /* With the candidate in the low bits, a minimum finds both. */
    uint32_t best = (uint32_t)prices->bits[NO_FORMAT] << 8 | NO_FORMAT, second = best;
    for (uint64_t left = c->left; left; left &= left - 1) {
        unsigned i = (unsigned)__builtin_ctzll(left);
        uint32_t key = (uint32_t)prices->bits[i] << 8 | i;
        second = MIN(second, MAX(best, key));
        best = MIN(best, key);
    }
    prices->best = (uint8_t)best;
    prices->second = (uint8_t)second;
}

static void price_candidate(contest *c, size_t candidate)
{
    const spk_format format = c->candidates[candidate];
    demand capacity = format_capacity(&format);
    unsigned shape = format_shape(&format), stride = format_stride(&format);
    unsigned last = format_last_compartment(&format), header = header_bits(&format),
             per_row = synapse_bits(&format);
    for (size_t i = 0; i < c->rough->spans.count; i++) {
        const span *run = &c->rough->spans.items[i];
        unsigned rows = (unsigned)run->rows[shape];
        bool named = (run->stride == stride && run->offset == format.index_offset) ||
                     (stride == 1 && (shape == SHAPE_SPARSE || run->first == run->last));
        bool fits = named & demand_within(run->needs, capacity) & (rows <= 2 * SPK_MAX_ENTRY_SYNAPSES) &
                    ((shape == SHAPE_SPARSE ? run->last : run->first) <= last);
        /* A span that is too long moves the next cut, which costs a part of a header. */
        unsigned bits = header * MAX(rows, SPK_MAX_ENTRY_SYNAPSES) / SPK_MAX_ENTRY_SYNAPSES + rows * per_row;
        c->prices[i].bits[candidate] = fits ? (uint16_t)bits : UINT16_MAX;
    }
}

static void price_spans(contest *c)
{
    for (size_t candidate = 0; candidate < c->count; candidate++)
        price_candidate(c, candidate);
    for (size_t i = 0; i < c->rough->spans.count; i++) {
        enum { WIDEST_ROW = USUAL_INDEX_BITS + MAX_WEIGHT_BITS + MAX_DELAY_BITS };
        unsigned synapses = (unsigned)c->rough->spans.items[i].rows[SHAPE_SPARSE];
        unsigned pieces = MAX(c->core->resort.parts.count, 2) - 1;
        c->prices[i].bits[NO_FORMAT] = (uint16_t)(pieces * (2 * TYPICAL_HEADER_BITS + synapses * WIDEST_ROW));
        rank_formats(c, &c->prices[i]);
    }
}

/* With one candidate gone; NO_FORMAT for none. */
static uint32_t draft_bits(const contest *c, const draft *d, unsigned gone)
{
    uint32_t bits = 0;
    for (const span_prices *p = c->prices + d->first_span; p < c->prices + d->end_span; p++)
        bits += p->bits[p->best == gone ? p->second : p->best];
    return bits;
}

/* The cheapest draft of the list whose drafts start at `first`. */
static const draft *best_draft(const contest *c, const draft *first, unsigned gone, uint32_t *bits)
{
    const draft *best = first;
    *bits = draft_bits(c, first, gone);
    for (const draft *d = first; !d++->last_of_list;) {
        uint32_t other = draft_bits(c, d, gone);
        if (other < *bits) {
            *bits = other;
            best = d;
        }
    }
    return best;
}

static const draft *next_list(const draft *d)
{
    while (!d->last_of_list)
        d++;
    return d + 1;
}

/* Returns the candidates that are in use. */
static uint64_t measure_losses(const contest *c, uint64_t *losses)
{
    uint64_t in_use = 0;
    const draft *end = c->rough->drafts.items + c->rough->drafts.count;
    for (const draft *list = c->rough->drafts.items; list < end; list = next_list(list)) {
        uint32_t bits, without;
        const draft *best = best_draft(c, list, NO_FORMAT, &bits);
        uint64_t used = 0;
        for (uint32_t i = best->first_span; i < best->end_span; i++)
            if (c->prices[i].best != NO_FORMAT)
                used |= (uint64_t)1 << c->prices[i].best;
        in_use |= used;
        for (; used; used &= used - 1) {
            unsigned candidate = (unsigned)__builtin_ctzll(used);
            best_draft(c, list, candidate, &without);
            losses[candidate] += (uint64_t)(without - bits) * list->weight;
        }
    }
    return in_use;
}

static bool may_drop(const contest *c, size_t candidate)
{
    uint64_t bit = (uint64_t)1 << candidate;
    for (unsigned r = 0; r < c->core->resort.parts.count; r++)
        if ((c->resorts[r] & c->left) == bit)
            return false;
    return c->left & bit & ~c->staple;
}

static unsigned count_left(const contest *c)
{
    return (unsigned)__builtin_popcountll(c->left);
}

/* Drops candidates that nothing uses, the least wished for first, or else the one that is missed least. */
static void drop_some(contest *c, unsigned max_formats)
{
    uint64_t losses[MAX_CANDIDATES] = {0}, before = c->left;
    uint64_t in_use = measure_losses(c, losses);
    size_t cheapest = NO_FORMAT;
    for (size_t i = c->count; i-- && count_left(c) > max_formats;) {
        if (!may_drop(c, i))
            continue;
        if (!(in_use >> i & 1))
            c->left &= ~((uint64_t)1 << i);
        else if (cheapest == NO_FORMAT || losses[i] < losses[cheapest])
            cheapest = i;
    }
    if (c->left == before && cheapest != NO_FORMAT)
        c->left &= ~((uint64_t)1 << cheapest);
    uint64_t gone = before ^ c->left;
    for (span_prices *p = c->prices; p < c->prices + c->rough->spans.count; p++)
        if ((p->best != NO_FORMAT && gone >> p->best & 1) ||
            (p->second != NO_FORMAT && gone >> p->second & 1))
            rank_formats(c, p);
}

typedef struct ballot {
    plan plans[4 * MAX_CHOSEN_PLANS];
    uint64_t votes[4 * MAX_CHOSEN_PLANS];
    size_t count;
} ballot;

static void vote(ballot *b, plan how, uint64_t votes)
{
    size_t i = 0;
    while (i < b->count && !plans_equal(&b->plans[i], &how))
        i++;
    if (i == COUNT_OF(b->plans))
        return;
    b->count += i == b->count;
    b->plans[i] = how;
    b->votes[i] += votes;
}

/* A list votes with its bits for its best plan, and with a part of them for the close ones and for the plain
 * one of that stride, which its like need when they have nothing to part. */
static void choose_plans(const contest *c, selection *chosen)
{
    enum { RUNNER_UP_SHARE = 8 };
    ballot b = {0};
    vote(&b, plain_plan(1), INT64_MAX);
    for (const draft *list = c->rough->drafts.items, *end = list + c->rough->drafts.count; list < end;) {
        uint32_t bits;
        plan best = best_draft(c, list, NO_FORMAT, &bits)->plan;
        uint64_t votes = (uint64_t)bits * list->weight;
        vote(&b, best, votes);
        vote(&b, plain_plan(best.stride), votes / RUNNER_UP_SHARE);
        for (const draft *next = next_list(list); list < next; list++)
            if (draft_bits(c, list, NO_FORMAT) <= bits + bits / CLOSE_ENOUGH)
                vote(&b, list->plan, votes / RUNNER_UP_SHARE);
    }
    while (chosen->plan_count < MIN(b.count, MAX_CHOSEN_PLANS)) {
        size_t winner = 0;
        for (size_t i = 1; i < b.count; i++)
            winner = b.votes[i] > b.votes[winner] ? i : winner;
        chosen->plans[chosen->plan_count++] = b.plans[winner];
        b.votes[winner] = 0;
    }
}

bool choose_formats(const survey *core, unsigned max_formats, pool *scratch, selection *chosen)
{
    contest c = {.rough = sketch_core(core, scratch), .core = core};
    if (!c.rough || !(c.prices = pool_resize(scratch, NULL, c.rough->spans.count, sizeof *c.prices)))
        return false;
    nominate_wishes(&c);
    if (core->staple.weight_bits && max_formats > MAX(FORMATS_FOR_STAPLE, core->resort.parts.count))
        c.staple = (uint64_t)1 << nominate(&c, core->staple);
    nominate_resorts(&c, core);
    c.left = ((uint64_t)1 << c.count) - 1;
    price_spans(&c);
    while (count_left(&c) > max_formats)
        drop_some(&c, max_formats);

    *chosen = (selection){0};
    for (size_t i = 0; i < c.count; i++)
        if (c.left >> i & 1)
            chosen->formats[chosen->format_count++] = c.candidates[i];
    choose_plans(&c, chosen);
    return true;
}
