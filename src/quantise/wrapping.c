/* A bound on what one neuron can receive in one step. */
#include <inttypes.h>

#include "base/error.h"
#include "base/note.h"
#include "base/numbers.h"
#include "network/network.h"
#include "quantise/quantise.h"

/* The input has 22 signed bits, and counts 64ths of a weight. */
enum { LARGEST_SUM = (1 << 15) - 1 };

typedef struct weight_sums {
    int64_t excitatory, inhibitory; /* magnitudes */
} weight_sums;

static void add_weight(weight_sums *sums, int weight)
{
    sums->excitatory += MAX(weight, 0);
    sums->inhibitory += MAX(-weight, 0);
}

/* A kernel counts whole, also for a neuron at the border. */
static bool add_kernel(pool *memory, weight_sums *sums, const projection *proj, const population *to)
{
    weight_sums *channels = POOL_NEW(memory, weight_sums, to->channels);
    if (!channels)
        return false;
    for (uint32_t i = 0; i < proj->weight_count; i++)
        add_weight(&channels[i % to->channels], proj->weights[i]);
    for (uint32_t neuron = 0; neuron < to->size; neuron++) {
        sums[neuron].excitatory += channels[neuron_channel(to, neuron)].excitatory;
        sums[neuron].inhibitory += channels[neuron_channel(to, neuron)].inhibitory;
    }
    pool_release(memory, channels);
    return true;
}

/* sums has an array for each population that receives a projection. */
static bool add_projection(pool *memory, weight_sums **sums, const projection *proj, const population *to)
{
    if (!sums[proj->to])
        sums[proj->to] = POOL_NEW(memory, weight_sums, to->size);
    if (!sums[proj->to])
        return false;
    if (proj->type == SPK_PROJECTION_CONV)
        return add_kernel(memory, sums[proj->to], proj, to);
    for (uint32_t i = 0; i < proj->weight_count; i++)
        add_weight(&sums[proj->to][proj->post ? proj->post[i] : i % to->size], proj->weights[i]);
    return true;
}

bool note_wrapping_sums(const spk_network *network, const spk_read_options *options, spk_error *err)
{
    pool memory = {0};
    weight_sums **sums = POOL_NEW(&memory, weight_sums *, network->populations.count);
    bool summed = sums != NULL;
    for (size_t i = 0; summed && i < network->projections.count; i++) {
        const projection *proj = &network->projections.items[i];
        summed = add_projection(&memory, sums, proj, &network->populations.items[proj->to]);
    }
    for (size_t i = 0; summed && i < network->populations.count; i++) {
        const population *pop = &network->populations.items[i];
        int64_t largest = 0;
        for (uint32_t neuron = 0; sums[i] && neuron < pop->size; neuron++)
            largest = MAX(largest, MAX(sums[i][neuron].excitatory, sums[i][neuron].inhibitory));
        if (largest > LARGEST_SUM)
            note(options,
                 "\"%s\": a neuron's weights of one sign add up to %" PRId64 ", and its input wraps if more "
                 "than %d of that arrive in one step; fewer --weight-bits leave more room",
                 pop->name, largest, LARGEST_SUM);
    }
    pool_free(&memory);
    return summed || fail_memory(err);
}
