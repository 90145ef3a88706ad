/* A chip's members: the cores that the cut has given it, and where on its mesh each may be. */
#ifndef MAPPER_PLACE_MEMBERS_H
#define MAPPER_PLACE_MEMBERS_H

#include "mapper/place/traffic_graph.h"

/* A bit for each core of a chip. */
typedef struct site_set {
    uint64_t bits[MOST_CHIP_CORES / 64];
} site_set;

typedef struct chip_members {
    const spk_chip *chip;
    uint32_t count;
    const uint32_t *cores; /* of the graph */
    bool restricted;       /* some site is closed to some member */
    site_set allowed[MOST_CHIP_CORES];
    bool confined[MOST_CHIP_CORES];    /* to fewer than the live sites */
    uint8_t possible[MOST_CHIP_CORES]; /* sites that are allowed, and all different */
} chip_members;

/* `sites` are by core of the graph, from find_sites. */
void members_describe(chip_members *made, const core_graph *graph, uint32_t chip, buckets by_chip,
                      const spk_site *sites);

/* Members from `count` on stand for empty sites, and may be anywhere. */
static inline bool member_may_take(const chip_members *all, uint32_t member, uint32_t site)
{
    return member >= all->count || all->allowed[member].bits[site / 64] >> site % 64 & 1;
}

#endif
