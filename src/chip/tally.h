/* What each core sends and receives in an average step, and the price of that step. The cores are shown to it
 * one at a time, first as receivers and then as senders. Each sums its own flows, so threads may show
 * different cores at once, and the result does not depend on them. */
#ifndef CHIP_TALLY_H
#define CHIP_TALLY_H

#include "base/pool.h"
#include "chip/links.h"

typedef struct core_flow {
    uint32_t target; /* a core's index */
    double messages, operations;
} core_flow;

/* What a spike costs on a core. */
typedef struct tallied_lists {
    const spk_input_axon *axons;
    const uint16_t *synapses_at; /* from count_list_synapses */
    uint32_t words;
} tallied_lists;

/* A core or a host block. */
typedef struct tallied_core {
    pool memory;
    spk_site site;
    tallied_lists lists;
    VEC(core_flow) flows;
    bool all_rates_one;
    double neurons, spikes, messages_out;
    /* From tally_finish. */
    double messages_in, operations, sending_ns, receiving_ns;
} tallied_core;

typedef struct traffic_tally {
    pool memory;
    const spk_chip *chip;
    uint32_t chips, core_count, block_count; /* the blocks are the cores, then the host's */
    const double *const *rates;              /* NULL, or as for spk_image_traffic */
    tallied_core *cores;
    uint32_t *core_at; /* by chip, then core */
    uint32_t *flow_of; /* by worker, then target core: one more than its place in the sender's flows */
    /* From tally_finish. */
    tile_links *links; /* by chip, then tile */
    spk_traffic traffic;
} traffic_tally;

/* False if there is no memory. The tally needs tally_free either way. */
bool tally_start(traffic_tally *all, const spk_chip *chip, uint32_t chips, uint32_t cores,
                 uint32_t host_blocks, int workers);
void tally_free(traffic_tally *all);

/* The lists must last until every sender is in. */
void tally_receiver(traffic_tally *all, uint32_t index, spk_site site, tallied_lists lists);

/* Where a neuron's axon leads to no list. */
typedef struct stray_spike {
    const spk_neuron *neuron;
    uint32_t target, word;
} stray_spike;

/* The core's axons must name cores and axons that exist. Fails for a stray spike, which it then fills in, or
 * for lack of memory. */
bool tally_sender(traffic_tally *all, uint32_t index, const spk_core *core, int worker, stray_spike *stray);

void tally_finish(traffic_tally *all);

static inline double tally_rate(const traffic_tally *all, const spk_neuron *neuron)
{
    const double *given = all->rates ? all->rates[neuron->population] : NULL;
    return given ? given[neuron->neuron] : neuron->rate;
}

#endif
