#include "draw/nearby.h"

#include <stdlib.h>

#include "base/error.h"
#include "draw/trials.h"

enum {
    LEAF_TARGETS = 16,
    FEW_DRAWS = 4 /* about what it costs to look at two more boxes */
};

typedef struct placed_target {
    place where;
    uint32_t neuron;
} placed_target;

typedef struct bounds {
    place low, high;
} bounds;

typedef struct source_draw {
    const target_tree *tree;
    place source;
    uint32_t skipped, count;
    rng *generator;
    int32_t *found;
} source_draw;

static place folded(const spk_rule *rule, place where)
{
    for (int axis = 0; axis < SPK_MAX_DIMENSIONS; axis++) {
        double period = rule->period[axis], *at = &where.at[axis];
        if (period)
            *at = fmod(fmod(*at, period) + period, period);
    }
    return where;
}

static int compare_on_axis(const void *left, const void *right, void *axis)
{
    const placed_target *a = left, *b = right;
    int order = COMPARE(a->where.at[*(int *)axis], b->where.at[*(int *)axis]);
    return order ? order : COMPARE(a->neuron, b->neuron);
}

static void split(target_tree *tree, size_t node, uint32_t first, uint32_t end)
{
    bounds *box = &tree->boxes[node];
    box->low = box->high = tree->targets[first].where;
    int longest = 0;
    for (int axis = 0; axis < SPK_MAX_DIMENSIONS; axis++) {
        for (uint32_t i = first; i < end; i++) {
            box->low.at[axis] = MIN(box->low.at[axis], tree->targets[i].where.at[axis]);
            box->high.at[axis] = MAX(box->high.at[axis], tree->targets[i].where.at[axis]);
        }
        if (box->high.at[axis] - box->low.at[axis] > box->high.at[longest] - box->low.at[longest])
            longest = axis;
    }
    if (end - first <= LEAF_TARGETS)
        return;
    qsort_r(tree->targets + first, end - first, sizeof *tree->targets, compare_on_axis, &longest);
    split(tree, 2 * node, first, (first + end) / 2);
    split(tree, 2 * node + 1, (first + end) / 2, end);
}

bool target_tree_build(target_tree *tree, const spk_rule *rule, const places *targets, pool *memory,
                       spk_error *err)
{
    uint32_t count = targets->pop->size;
    *tree =
        (target_tree){.rule = rule,
                      .targets = POOL_NEW(memory, placed_target, count),
                      .boxes = POOL_NEW(memory, bounds, (size_t)2 << bit_width((count - 1) / LEAF_TARGETS)),
                      .count = count};
    if (!tree->targets || !tree->boxes)
        return fail_memory(err);
    for (uint32_t n = 0; n < count; n++)
        tree->targets[n] = (placed_target){folded(rule, place_of_neuron(targets, n)), n};
    split(tree, 1, 0, count);
    return true;
}

/* The probability at the point of a box that is nearest to the source. */
static double highest_chance(const source_draw *from, const place *low, const place *high)
{
    const spk_rule *rule = from->tree->rule;
    double square = 0;
    for (int axis = 0; axis < SPK_MAX_DIMENSIONS; axis++) {
        double at = from->source.at[axis], gap = MAX(MAX(low->at[axis] - at, at - high->at[axis]), 0);
        if (rule->period[axis])
            gap = MIN(gap, rule->period[axis] - MAX(high->at[axis] - at, at - low->at[axis]));
        square += gap * gap;
    }
    /* A grid's distances that equal the limit do so only within rounding. */
    if (rule->max_distance && square > rule->max_distance * rule->max_distance * (1 + 1e-9))
        return 0;
    if (rule->falloff == SPK_FALLOFF_NONE)
        return rule->amount;
    double length = rule->falloff_length;
    return rule->amount * exp(rule->falloff == SPK_FALLOFF_GAUSSIAN ? -square / length / length / 2
                                                                    : -sqrt(square) / length);
}

static void draw_in_box(source_draw *from, size_t node, uint32_t first, uint32_t end)
{
    const bounds *box = &from->tree->boxes[node];
    double chance = highest_chance(from, &box->low, &box->high);
    if (chance == 0)
        return;
    if (end - first > LEAF_TARGETS && chance * (end - first) > FEW_DRAWS) {
        draw_in_box(from, 2 * node, first, (first + end) / 2);
        draw_in_box(from, 2 * node + 1, (first + end) / 2, end);
        return;
    }
    trials run = trials_of(first, end, chance);
    for (uint32_t i; trials_next(&run, from->generator, &i);) {
        const placed_target *target = &from->tree->targets[i];
        if (rng_unit(from->generator) * chance >= highest_chance(from, &target->where, &target->where) ||
            target->neuron == from->skipped)
            continue;
        if (from->found)
            from->found[from->count] = (int32_t)target->neuron;
        from->count++;
    }
}

uint32_t target_tree_draw(const target_tree *tree, place source, uint32_t skipped, rng *generator,
                          int32_t *found)
{
    source_draw from = {tree, folded(tree->rule, source), skipped, .generator = generator};
    from.found = found;
    draw_in_box(&from, 1, 0, tree->count);
    return from.count;
}
