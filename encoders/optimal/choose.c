/* Choosing formats is a facility location problem (k-median): formats are the facilities, and the spans of
 * the rough cuts their clients. This is the greedy drop heuristic. It starts with the strongest nominees, and
 * drops the one whose loss costs least until few enough are left. A list may answer a loss with another
 * format for a span, or with another decomposition. Adding greedily would suit less, since a decomposition
 * pays only once all its formats are there. */
#include "encoders/optimal/choose.h"

#include "encoders/optimal/rough_cut.h"

enum {
    MAX_NOMINEES = 48,
    FEW_FORMATS = 6,     /* with no more, none is set aside as the survey's group_format */
    MAX_CANDIDATES = 64, /* a set of them is a word */
    NO_FORMAT = MAX_CANDIDATES,
    /* A decomposition gets votes if it comes within 1 / CLOSE_ENOUGH of some list's best. */
    CLOSE_ENOUGH = 32
};

_Static_assert(MAX_NOMINEES + SPK_MAX_FORMATS < MAX_CANDIDATES,
               "the last resort and the group format have room");

/* A span's bits in each candidate. At NO_FORMAT, a penalty for having none. */
typedef struct span_prices {
    uint16_t bits[MAX_CANDIDATES + 1];
    uint8_t best, second;
} span_prices;

typedef struct format_choice {
    const rough_sample *rough;
    spk_format candidates[MAX_CANDIDATES];
    size_t count;
    /* Sets of candidates: those not yet dropped, the one that must stay, and for each digit of the last
     * resort those that hold it, of which one must stay. */
    uint64_t left, group_format, resorts[SPK_MAX_FORMATS];
    const core_survey *core;
    span_prices *prices; /* by span */
} format_choice;

static void add_strongest_nominees(format_choice *choice)
{
    nominee top[MAX_NOMINEES];
    size_t count = 0;
    for (const nominee *next = choice->rough->nominees; next < choice->rough->nominees + NOMINEE_SLOTS;
         next++) {
        if (!next->bits || (count == MAX_NOMINEES && next->bits <= top[count - 1].bits))
            continue;
        count += count < MAX_NOMINEES;
        size_t place = count - 1;
        for (; place && top[place - 1].bits < next->bits; place--)
            top[place] = top[place - 1];
        top[place] = *next;
    }
    for (choice->count = 0; choice->count < count; choice->count++)
        choice->candidates[choice->count] = top[choice->count].format;
}

static size_t add_candidate(format_choice *choice, spk_format format)
{
    for (size_t i = 0; i < choice->count; i++)
        if (formats_equal(&choice->candidates[i], &format))
            return i;
    choice->candidates[choice->count] = format;
    return choice->count++;
}

static void add_resort_formats(format_choice *choice, const core_survey *core)
{
    /* Any shape holds any strand, at worst in an entry for each synapse. The last shape that the chip has is
     * best. */
    unsigned shape = SHAPE_SPARSE;
    while (missing_shapes(core->chip)[shape])
        shape--;
    for (unsigned r = 0; r < core->resort.digits.count; r++) {
        spk_format format = {.index_bits = (uint8_t)index_bits_for(core->compartments - 1)};
        format_set_shape(&format, shape);
        format_meet(&format, core->resort.digits.needs[r], core->chip->weight_bits);
        add_candidate(choice, format);
    }
    for (size_t i = 0; i < choice->count; i++) {
        const spk_format *format = &choice->candidates[i];
        if (format->index_mult || format_last_compartment(format) + 1 < core->compartments)
            continue;
        for (unsigned r = 0; r < core->resort.digits.count; r++)
            choice->resorts[r] |=
                (uint64_t)demand_within(core->resort.digits.needs[r], format_capacity(format)) << i;
    }
}

static void find_two_best(const format_choice *choice, span_prices *prices)
{
    /* With the candidate in the low bits, a minimum finds both. */
    uint32_t best = (uint32_t)prices->bits[NO_FORMAT] << 8 | NO_FORMAT, second = best;
    for (uint64_t left = choice->left; left; left &= left - 1) {
        unsigned i = (unsigned)__builtin_ctzll(left);
        uint32_t key = (uint32_t)prices->bits[i] << 8 | i;
        second = MIN(second, MAX(best, key));
        best = MIN(best, key);
    }
    prices->best = (uint8_t)best;
    prices->second = (uint8_t)second;
}

static void price_candidate(format_choice *choice, size_t candidate)
{
    const spk_format format = choice->candidates[candidate];
    demand capacity = format_capacity(&format);
    unsigned shape = format_shape(&format), stride = format_stride(&format);
    unsigned last = format_last_compartment(&format), header = header_bits(&format),
             per_row = synapse_bits(&format);
    for (size_t i = 0; i < choice->rough->spans.count; i++) {
        const span *run = &choice->rough->spans.items[i];
        unsigned rows = (unsigned)run->rows[shape];
        bool named = (run->stride == stride && run->offset == format.index_offset) ||
                     (stride == 1 && (shape == SHAPE_SPARSE || run->first == run->last));
        bool fits = named & demand_within(run->needs, capacity) & (rows <= 2 * SPK_MAX_ENTRY_SYNAPSES) &
                    ((shape == SHAPE_SPARSE ? run->last : run->first) <= last);
        /* A span that is too long moves the next cut, which costs a fraction of a header. */
        unsigned bits = header * MAX(rows, SPK_MAX_ENTRY_SYNAPSES) / SPK_MAX_ENTRY_SYNAPSES + rows * per_row;
        choice->prices[i].bits[candidate] = fits ? (uint16_t)bits : UINT16_MAX;
    }
}

static void price_spans(format_choice *choice)
{
    for (size_t candidate = 0; candidate < choice->count; candidate++)
        price_candidate(choice, candidate);
    for (size_t i = 0; i < choice->rough->spans.count; i++) {
        enum { WIDEST_ROW = USUAL_INDEX_BITS + MAX_WEIGHT_BITS + MAX_DELAY_BITS };
        unsigned synapses = (unsigned)choice->rough->spans.items[i].rows[SHAPE_SPARSE];
        unsigned copies = MAX(choice->core->resort.digits.count, 2) - 1;
        choice->prices[i].bits[NO_FORMAT] =
            (uint16_t)(copies * (2 * TYPICAL_HEADER_BITS + synapses * WIDEST_ROW));
        find_two_best(choice, &choice->prices[i]);
    }
}

/* With one candidate gone; NO_FORMAT for none. */
static uint32_t cut_bits(const format_choice *choice, const rough_cut *cut, unsigned gone)
{
    uint32_t bits = 0;
    for (const span_prices *p = choice->prices + cut->first_span; p < choice->prices + cut->end_span; p++)
        bits += p->bits[p->best == gone ? p->second : p->best];
    return bits;
}

/* The cheapest cut of the list whose cuts start at `first`. */
static const rough_cut *best_cut(const format_choice *choice, const rough_cut *first, unsigned gone,
                                 uint32_t *bits)
{
    const rough_cut *best = first;
    *bits = cut_bits(choice, first, gone);
    for (const rough_cut *cut = first; !cut++->last_of_list;) {
        uint32_t other = cut_bits(choice, cut, gone);
        if (other < *bits) {
            *bits = other;
            best = cut;
        }
    }
    return best;
}

static const rough_cut *next_list(const rough_cut *cut)
{
    while (!cut->last_of_list)
        cut++;
    return cut + 1;
}

/* Adds up what the sample would lose without each candidate. Returns those that are in use. */
static uint64_t measure_losses(const format_choice *choice, uint64_t *losses)
{
    uint64_t in_use = 0;
    const rough_cut *end = choice->rough->cuts.items + choice->rough->cuts.count;
    for (const rough_cut *list = choice->rough->cuts.items; list < end; list = next_list(list)) {
        uint32_t bits, without;
        const rough_cut *best = best_cut(choice, list, NO_FORMAT, &bits);
        uint64_t used = 0;
        for (uint32_t i = best->first_span; i < best->end_span; i++)
            if (choice->prices[i].best != NO_FORMAT)
                used |= (uint64_t)1 << choice->prices[i].best;
        in_use |= used;
        for (; used; used &= used - 1) {
            unsigned candidate = (unsigned)__builtin_ctzll(used);
            best_cut(choice, list, candidate, &without);
            losses[candidate] += (uint64_t)(without - bits) * list->stands_for;
        }
    }
    return in_use;
}

static bool may_drop(const format_choice *choice, size_t candidate)
{
    uint64_t bit = (uint64_t)1 << candidate;
    for (unsigned r = 0; r < choice->core->resort.digits.count; r++)
        if ((choice->resorts[r] & choice->left) == bit)
            return false;
    return choice->left & bit & ~choice->group_format;
}

static unsigned count_left(const format_choice *choice)
{
    return (unsigned)__builtin_popcountll(choice->left);
}

/* Drops candidates that nothing uses, the weakest nominees first, or else the one that is missed least. */
static void drop_some(format_choice *choice, unsigned max_formats)
{
    uint64_t losses[MAX_CANDIDATES] = {0}, before = choice->left;
    uint64_t in_use = measure_losses(choice, losses);
    size_t cheapest = NO_FORMAT;
    for (size_t i = choice->count; i-- && count_left(choice) > max_formats;) {
        if (!may_drop(choice, i))
            continue;
        if (!(in_use >> i & 1))
            choice->left &= ~((uint64_t)1 << i);
        else if (cheapest == NO_FORMAT || losses[i] < losses[cheapest])
            cheapest = i;
    }
    if (choice->left == before && cheapest != NO_FORMAT)
        choice->left &= ~((uint64_t)1 << cheapest);
    uint64_t gone = before ^ choice->left;
    for (span_prices *p = choice->prices; p < choice->prices + choice->rough->spans.count; p++)
        if ((p->best != NO_FORMAT && gone >> p->best & 1) ||
            (p->second != NO_FORMAT && gone >> p->second & 1))
            find_two_best(choice, p);
}

typedef struct decomposition_votes {
    decomposition decompositions[4 * MAX_RANKED];
    uint64_t votes[4 * MAX_RANKED];
    size_t count;
} decomposition_votes;

static void vote(decomposition_votes *tally, decomposition how, uint64_t votes)
{
    size_t i = 0;
    while (i < tally->count && !decompositions_equal(&tally->decompositions[i], &how))
        i++;
    if (i == COUNT_OF(tally->decompositions))
        return;
    tally->count += i == tally->count;
    tally->decompositions[i] = how;
    tally->votes[i] += votes;
}

/* A list votes with its bits for its best decomposition. A share of them goes to the close ones, and to the
 * plain one of that stride, which similar lists need when they have no weight to split. */
static void choose_decompositions(const format_choice *choice, core_repertoire *chosen)
{
    enum { RUNNER_UP_SHARE = 8 };
    decomposition_votes tally = {0};
    vote(&tally, plain_decomposition(1), INT64_MAX); /* always chosen */
    for (const rough_cut *list = choice->rough->cuts.items, *end = list + choice->rough->cuts.count;
         list < end;) {
        uint32_t bits;
        decomposition best = best_cut(choice, list, NO_FORMAT, &bits)->how;
        uint64_t votes = (uint64_t)bits * list->stands_for;
        vote(&tally, best, votes);
        vote(&tally, plain_decomposition(best.stride), votes / RUNNER_UP_SHARE);
        for (const rough_cut *next = next_list(list); list < next; list++)
            if (cut_bits(choice, list, NO_FORMAT) <= bits + bits / CLOSE_ENOUGH)
                vote(&tally, list->how, votes / RUNNER_UP_SHARE);
    }
    while (chosen->decomposition_count < MIN(tally.count, MAX_RANKED)) {
        size_t winner = 0;
        for (size_t i = 1; i < tally.count; i++)
            winner = tally.votes[i] > tally.votes[winner] ? i : winner;
        chosen->decompositions[chosen->decomposition_count++] = tally.decompositions[winner];
        tally.votes[winner] = 0;
    }
}

bool choose_formats(const core_survey *core, unsigned max_formats, pool *scratch, core_repertoire *chosen)
{
    format_choice choice = {.rough = cut_sample_roughly(core, scratch), .core = core};
    if (!choice.rough ||
        !(choice.prices = pool_resize(scratch, NULL, choice.rough->spans.count, sizeof *choice.prices)))
        return false;
    add_strongest_nominees(&choice);
    if (core->group_format.weight_bits && max_formats > MAX(FEW_FORMATS, core->resort.digits.count))
        choice.group_format = (uint64_t)1 << add_candidate(&choice, core->group_format);
    add_resort_formats(&choice, core);
    choice.left = ((uint64_t)1 << choice.count) - 1;
    price_spans(&choice);
    while (count_left(&choice) > max_formats)
        drop_some(&choice, max_formats);

    *chosen = (core_repertoire){0};
    for (size_t i = 0; i < choice.count; i++)
        if (choice.left >> i & 1)
            chosen->formats[chosen->format_count++] = choice.candidates[i];
    choose_decompositions(&choice, chosen);
    return true;
}
