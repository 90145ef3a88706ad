/* Choosing each source's way of sending, for one sender: alone on discrete axons, or in a group that shares
 * population axons.
 *
 * A group saves slots and input axons, and pays in padding. The sources are the leaves of a binary tree, and
 * the groups are the subtrees that are cheapest at some price for slots and axons, as in cost-complexity
 * pruning (Breiman et al. 1984). Bisection finds the lowest price at which the sender fits its slots and does
 * its share for the cores that are short of axons. If memory would then be shorter still, it stops where the
 * two are equally short. */
#ifndef MAPPER_PLAN_WAYS_H
#define MAPPER_PLAN_WAYS_H

#include "mapper/plan/fanout.h"

/* A core as its senders see it. */
typedef struct receiver {
    float word_price, word_load;  /* the latter is its words over what a sender may make of them */
    float axons_kept;             /* the share of its axons that may stay; 1 if it is not short of them */
    float word_share, axon_share; /* what is left of a discrete list where equal ones are stored once */
    float pop16_quota;            /* the pop16 axons that a sender may take for each list that it has here */
    uint32_t chip;
} receiver;

typedef struct way_finder {
    pool memory;
    const spk_chip *chip;
    list_union all;
    VEC(row_list) stack;
    VEC(struct subtree) trees;
} way_finder;

/* Gives a group the type that needs no share of the scarce pop16 axons. If the chip has none, its members
 * send alone again. */
void group_without_quota(const spk_chip *chip, row_source *first);

/* Groups only grow. `slots` is what the sender has for its rows, of `capacity` in all. Returns whether
 * anything changed; if memory runs out, the finder's pool says so. */
bool choose_ways(way_finder *finder, const receiver *receivers, const sender *from, row_source *sources,
                 double slots, double capacity, bool short_of_slots);

#endif
