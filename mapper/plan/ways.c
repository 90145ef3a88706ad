#include "mapper/plan/ways.h"

#include <math.h>
#include <string.h>

/* In words for a slot or an axon. */
static const float LOWEST_PRICE = 1.0F / 1024, HIGHEST_PRICE = 65536;
enum { BISECTIONS = 9 };

/* What some sources take, if they send in a certain way. */
typedef struct bill {
    float words;          /* at the receivers' prices */
    float word_allowance; /* the same if every receiver's memory were just full */
    float axons, short_axons,
        axon_allowance; /* all, those on cores that are short, and what those may keep */
    float slots;        /* with pop32 for groups */
    float lists;
} bill;

struct subtree {
    uint32_t first, count;
    uint32_t left; /* the right one comes just before it; NONE if it is a source or a group already */
    bill whole;    /* as one group */
    /* Pruning is done with pop32 alone and with pop16 too, since the quota may end anywhere. */
    float least[2];    /* at the price that is being tried */
    bool joined[2][2]; /* at a price that is too low, and at one that is enough */
};

typedef struct choice {
    way_finder *finder;
    const receiver *receivers;
    row_source *sources;
    uint32_t chip;
    bool host;
    float pop16_quota, slot_weight;
    float slots, capacity;
    bill before;
    spk_axon_type lone, wide; /* pop16 saves a slot on the latter */
    uint32_t most_members;    /* without a quota */
} choice;

static bool needs_quota(const spk_chip *chip)
{
    return !chip_has_axon_type(chip, SPK_POP32) && chip_has_axon_type(chip, SPK_DISCRETE);
}

void group_without_quota(const spk_chip *chip, row_source *first)
{
    first->type = wide_axon_type(chip);
    for (row_source *member = first + first->members; needs_quota(chip) && member-- > first;) {
        member->members = 1;
        member->type = SPK_DISCRETE;
    }
}

static bill bill_of(const choice *work, const row_list *lists, uint32_t count, uint32_t members)
{
    bill sum = {.lists = (float)count};
    for (const row_list *list = lists; list < lists + count; list++) {
        const receiver *to = &work->receivers[list->core];
        float words = to->word_price * (float)list->words * (members > 1 ? (float)members : to->word_share);
        float axons = (float)list_axons(*list), taken = members > 1 ? axons : axons * to->axon_share;
        float pressing = to->axons_kept < 1 ? taken : 0;
        sum.words += words;
        sum.word_allowance += words / to->word_load;
        sum.axons += taken;
        sum.short_axons += pressing;
        sum.axon_allowance += pressing * to->axons_kept;
        sum.slots += axons * (float)axon_slots(members > 1 ? work->wide : work->lone, to->chip != work->chip);
    }
    sum.slots = work->host ? 0 : sum.slots;
    return sum;
}

static void bill_add(bill *sum, const bill *more)
{
    sum->words += more->words;
    sum->word_allowance += more->word_allowance;
    sum->axons += more->axons;
    sum->short_axons += more->short_axons;
    sum->axon_allowance += more->axon_allowance;
    sum->slots += more->slots;
}

/* Appends the subtree's lists to the stack, and its nodes in post-order. */
static bool grow_tree(choice *work, uint32_t first, uint32_t count) /* NOLINT(misc-no-recursion) */
{
    way_finder *finder = work->finder;
    struct subtree made = {first, count, .left = NONE};
    size_t bottom = finder->stack.count;
    const row_list *lists = count == 1 ? work->sources[first].lists : finder->all.lists;
    uint32_t reached = work->sources[first].list_count;
    if (count > 1 && work->sources[first].members < count) {
        uint32_t half = 1U << (bit_width(count - 1) - 1);
        if (!grow_tree(work, first, half))
            return false;
        made.left = (uint32_t)finder->trees.count - 1;
        if (!grow_tree(work, first + half, count - half))
            return false;
        union_add(&finder->all, finder->stack.items + bottom, (uint32_t)(finder->stack.count - bottom));
        reached = union_finish(&finder->all);
    } else if (count > 1) {
        reached = union_of_group(&finder->all, &work->sources[first]);
    }
    finder->stack.count = bottom;
    if (!VEC_RESERVE(&finder->memory, &finder->stack, reached))
        return false;
    memcpy(finder->stack.items + bottom, lists, reached * sizeof *lists);
    finder->stack.count += reached;
    made.whole = bill_of(work, lists, reached, count);
    if (made.left == NONE)
        bill_add(&work->before, &made.whole);
    return VEC_PUSH(&finder->memory, &finder->trees, made);
}

static bool may_be_pop16(const choice *work, const struct subtree *tree, float quota)
{
    return (!work->host || work->most_members == 1) && tree->count > 1 && tree->count <= POP16_ATOMS &&
           tree->whole.lists <= quota;
}

static void prune(const choice *work, float price, bool enough)
{
    struct subtree *trees = work->finder->trees.items;
    for (struct subtree *tree = trees; tree < trees + work->finder->trees.count; tree++) {
        for (int narrow = 0; narrow < 2; narrow++) {
            bool pop16 = narrow && may_be_pop16(work, tree, work->pop16_quota);
            float slots = tree->whole.slots - (pop16 ? tree->whole.lists : 0);
            float whole = tree->whole.words + price * (work->slot_weight * slots + tree->whole.short_axons);
            float halves =
                tree->left == NONE ? INFINITY : trees[tree->left].least[narrow] + tree[-1].least[narrow];
            bool exists = pop16 || tree->count <= work->most_members || tree->left == NONE;
            tree->joined[enough][narrow] = exists && whole < halves;
            tree->least[narrow] = tree->joined[enough][narrow] ? whole : halves;
        }
    }
}

/* Adds up the groups: those of the higher price as far as source `border`, and those of the lower beyond it.
 * With `changed`, also writes them into the sources. */
static bill walk(const choice *work, uint32_t border, bool *changed)
{
    const struct subtree *trees = work->finder->trees.items;
    bill sum = {0};
    float quota = work->pop16_quota;
    uint32_t end = UINT32_MAX, joined_from = UINT32_MAX; /* the walk goes backwards */
    for (size_t i = work->finder->trees.count; i--;) {
        const struct subtree *tree = &trees[i];
        if (tree->first >= end)
            continue;
        bool narrow = may_be_pop16(work, tree, quota),
             variant = narrow || (tree->count > POP16_ATOMS && quota > tree->whole.lists);
        joined_from = tree->joined[1][variant] ? MIN(joined_from, tree->first) : joined_from;
        bool within = tree->first >= joined_from && tree->first + tree->count <= border;
        if (!tree->joined[0][variant] &&
            !(within && (narrow || (tree->count > 2 && tree->count <= work->most_members))))
            continue;
        end = tree->first;
        bill_add(&sum, &tree->whole);
        quota -= narrow ? tree->whole.lists : 0;
        sum.slots -= narrow ? tree->whole.lists : 0;
        if (!changed)
            continue;
        row_source *first = &work->sources[tree->first];
        row_source before = *first;
        first->members = (uint16_t)tree->count;
        first->type = narrow ? SPK_POP16 : SPK_DISCRETE;
        if (!narrow && tree->count > 1)
            group_without_quota(work->finder->chip, first);
        *changed |= first->members != before.members || first->type != before.type;
    }
    return sum;
}

typedef struct loads {
    float links, words;
} loads;

static loads loads_at(const choice *work, uint32_t border)
{
    bill sum = walk(work, border, NULL);
    float slots = 1 + (sum.slots - work->slots) / work->capacity;
    float axons = 1 + (sum.short_axons - work->before.axon_allowance) / sum.axons;
    return (loads){MAX(slots, axons), sum.words / work->before.word_allowance};
}

static bool is_enough(const choice *work, uint32_t border)
{
    loads at = loads_at(work, border);
    return at.links <= MAX(1, at.words);
}

/* Large groups save the most for their padding, so a small rise in price can take a sender from too few
 * groups to far too many. So only the sources before a border are grouped at the higher price. This finds
 * both prices and that border. */
static uint32_t find_border(const choice *work, uint32_t sources)
{
    float low = LOWEST_PRICE, high = HIGHEST_PRICE;
    for (int i = 0; i < BISECTIONS; i++) {
        float middle = sqrtf(low * high);
        prune(work, middle, true);
        *(is_enough(work, sources) ? &high : &low) = middle;
    }
    prune(work, low > LOWEST_PRICE ? low : 0, false);
    prune(work, high, true);
    uint32_t too_few = 0;
    while (too_few + 1 < sources) {
        uint32_t middle = (too_few + sources) / 2;
        *(is_enough(work, middle) ? &sources : &too_few) = middle;
    }
    return loads_at(work, sources).words > loads_at(work, too_few).links ? too_few : sources;
}

bool choose_ways(way_finder *finder, const receiver *receivers, const sender *from, row_source *sources,
                 double slots, double capacity, bool short_of_slots)
{
    choice work = {finder,
                   receivers,
                   sources,
                   .chip = from->core == NONE ? 0 : receivers[from->core].chip,
                   .host = from->core == NONE,
                   .slots = (float)slots,
                   .capacity = (float)capacity,
                   .lone = lone_axon_type(finder->chip),
                   .wide = lone_axon_type(finder->chip) == SPK_POP16 ? SPK_POP16 : SPK_POP32,
                   .most_members = needs_quota(finder->chip) ? 1 : most_atoms(finder->chip)};
    bool pressed = false;
    for (const row_source *source = sources; source < sources + from->free_count; source++) {
        for (uint32_t i = 0; i < source->list_count; i++) {
            const receiver *to = &receivers[source->lists[i].core];
            work.pop16_quota += to->pop16_quota;
            pressed |= to->axons_kept < 1;
        }
    }
    if (!pressed && !short_of_slots)
        return false;
    bool saves = chip_has_axon_type(finder->chip, SPK_POP16) && work.wide != SPK_POP16;
    work.pop16_quota = saves ? MIN(work.pop16_quota, (float)from->most_pop16) : -1;
    finder->stack.count = finder->trees.count = 0;
    if (!from->free_count || !grow_tree(&work, 0, from->free_count))
        return false;
    work.slot_weight = work.before.slots > work.slots;

    prune(&work, 0, false);
    prune(&work, 0, true);
    uint32_t border = is_enough(&work, 0) ? 0 : find_border(&work, from->free_count);
    bool changed = false;
    walk(&work, border, &changed);
    return changed;
}
