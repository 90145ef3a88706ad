#include "mapper/model/order.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* Until they are sorted, ordered_index holds each population's first mention. Those without one go last. */
static int by_mention(const void *left, const void *right, void *context)
{
    const population_order *of = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return of->ordered_index[a] != of->ordered_index[b]
               ? COMPARE(of->ordered_index[a], of->ordered_index[b])
               : strcmp(of->listed->populations.items[a].name, of->listed->populations.items[b].name);
}

static void sort_populations(population_order *made)
{
    const spk_network *listed = made->listed;
    for (uint32_t i = 0; i < listed->populations.count; i++) {
        made->listed_index[i] = i;
        made->ordered_index[i] = UINT32_MAX;
    }
    for (uint32_t i = (uint32_t)listed->projections.count; i--;) {
        made->ordered_index[listed->projections.items[i].to] = 2 * i + 1;
        made->ordered_index[listed->projections.items[i].from] = 2 * i;
    }
    qsort_r(made->listed_index, listed->populations.count, sizeof(uint32_t), by_mention, made);
}

bool order_populations(population_order *made, const spk_network *network, pool *owner)
{
    *made = (population_order){.listed = network,
                               .listed_index = POOL_NEW(owner, uint32_t, network->populations.count),
                               .ordered_index = POOL_NEW(owner, uint32_t, network->populations.count)};
    spk_network *ordered = &made->ordered;
    if (owner->failed || !VEC_RESERVE(owner, &ordered->populations, network->populations.count) ||
        !VEC_RESERVE(owner, &ordered->projections, network->projections.count))
        return false;
    sort_populations(made);
    for (uint32_t i = 0; i < network->populations.count; i++) {
        population pop = network->populations.items[made->listed_index[i]];
        made->ordered_index[made->listed_index[i]] = i;
        pop.first = ordered->neuron_count;
        ordered->neuron_count += pop.size;
        ordered->populations.items[ordered->populations.count++] = pop;
    }
    for (size_t i = 0; i < network->projections.count; i++) {
        projection proj = network->projections.items[i];
        proj.from = made->ordered_index[proj.from];
        proj.to = made->ordered_index[proj.to];
        ordered->projections.items[ordered->projections.count++] = proj;
    }
    return true;
}
