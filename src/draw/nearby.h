/* Wiring whose probability falls with distance, at about the cost of its synapses and with no cut-off.
 *
 * The targets form a k-d tree. A source descends it until a box expects few synapses even at the probability
 * of its nearest point. It draws at that probability, and thins the draws to each target's own, as Lewis and
 * Shedler (1979) thin a Poisson process. */
#ifndef DRAW_NEARBY_H
#define DRAW_NEARBY_H

#include "base/numbers.h"
#include "draw/places.h"

typedef struct target_tree {
    const spk_rule *rule;
    struct placed_target *targets;
    struct bounds *boxes; /* node i has the children 2i and 2i + 1 */
    uint32_t count;
} target_tree;

bool target_tree_build(target_tree *tree, const spk_rule *rule, const places *targets, pool *memory,
                       spk_error *err);

/* Draws one source's targets, without `skipped`, and returns their count. `found` may be NULL. */
uint32_t target_tree_draw(const target_tree *tree, place source, uint32_t skipped, rng *generator,
                          int32_t *found);

#endif
