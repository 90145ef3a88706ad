/* An axon to another chip takes a second slot. So where slots bind, a vertex is drawn to the chips of its
 * sources and of its targets, and its load follows the slots that it needs. */
#ifndef MAPPER_CLUSTER_CHIP_PULL_H
#define MAPPER_CLUSTER_CHIP_PULL_H

#include "mapper/cluster/connectivity.h"

typedef struct chip_pull {
    const connectivity *table;
    partition *state;
    const uint32_t *chip_of; /* per part; NULL if chips do not matter, and then nothing else is set */
    uint32_t *own_net;       /* per vertex: the one that it fires, plus 1; or 0 */
    uint32_t *source_chip;   /* per net; one beyond the last chip if no vertex fires it */
    float *load_per_slot;    /* per vertex */
    bulk *bulks;             /* which the partition takes in place of its own */
} chip_pull;

/* `made` has its first three fields. Unless the loads were `counted` on about this partition, only their
 * total is kept. */
bool chip_pull_start(pool *memory, chip_pull *made, bool counted, const spk_job *job, spk_error *err);

/* The keys that chip_pull_sum uses. */
static inline uint32_t chip_pull_keys(const uint32_t *chip_of, uint32_t parts)
{
    return chip_of ? chip_of[parts - 1] + 2 : 0;
}

/* Adds what the vertex saves on each chip, in the unit of connectivity. */
void chip_pull_sum(const chip_pull *chips, uint32_t v, key_sums *by_chip);

/* As connectivity_look_ahead. */
PREFETCHER void chip_pull_look_ahead(const chip_pull *chips, const uint32_t *next)
{
    const incidence *links = chips->table->links;
    __builtin_prefetch(&chips->own_net[next[3]]);
    __builtin_prefetch(&chips->table->sets[MAX(chips->own_net[next[2]], 1) - 1]);
    if (chips->own_net[next[1]])
        prefetch_entries(&chips->table->sets[chips->own_net[next[1]] - 1]);
    for (uint32_t i = links->first_net[next[1]]; i < links->first_net[next[1] + 1]; i++)
        __builtin_prefetch(&chips->source_chip[links->nets[i]]);
}

static inline void chip_pull_move(const chip_pull *chips, uint32_t v, uint32_t to)
{
    if (chips->chip_of && chips->own_net[v])
        chips->source_chip[chips->own_net[v] - 1] = chips->chip_of[to];
}

/* Shares the total load out anew, by the slots that each vertex needs now. */
bool chip_pull_reweigh(chip_pull *chips, const spk_job *job, spk_error *err);

#endif
