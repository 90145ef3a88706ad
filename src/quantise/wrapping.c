/* A bound on what one neuron can receive in one step. */
#include <stdio.h>

#include "base/error.h"
#include "base/note.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "network/network.h"
#include "quantise/quantise.h"

/* Magnitudes, by sign. */
typedef int64_t weight_sums[2];

typedef struct population_inflow {
    weight_sums *neurons;  /* NULL while only kernels lead to the population */
    weight_sums *channels; /* a kernel counts whole, also for a neuron at the border */
} population_inflow;

/* In blocks of rows whose sums fit 32 bits, which vectorises. */
static bool sum_matrix_columns(pool *memory, weight_sums *sums, const projection *proj, uint32_t width)
{
    enum { BLOCK_ROWS = 1 << 16 };
    int32_t *restrict sizes = POOL_NEW(memory, int32_t, width), *restrict nets =
                                                                    POOL_NEW(memory, int32_t, width);
    if (!sizes || !nets)
        return false;
    for (size_t row = 0, rows = proj->weight_count / width; row < rows;) {
        const int16_t *weights = proj->weights + row++ * width;
        for (uint32_t i = 0; i < width; i++) {
            sizes[i] += abs(weights[i]);
            nets[i] += weights[i];
        }
        for (uint32_t i = 0; (row % BLOCK_ROWS == 0 || row == rows) && i < width; i++) {
            sums[i][0] += ((int64_t)sizes[i] + nets[i]) / 2;
            sums[i][1] += ((int64_t)sizes[i] - nets[i]) / 2;
            sizes[i] = nets[i] = 0;
        }
    }
    pool_release(memory, sizes);
    pool_release(memory, nets);
    return true;
}

static bool add_projection(pool *memory, population_inflow *in, const projection *proj, const population *to)
{
    bool kernel = proj->type == SPK_PROJECTION_CONV;
    uint32_t width = kernel ? to->channels : to->size;
    weight_sums **sums = kernel ? &in->channels : &in->neurons;
    if (!*sums && !(*sums = POOL_NEW(memory, weight_sums, width)))
        return false;
    if (!proj->post)
        return sum_matrix_columns(memory, *sums, proj, width);
    for (uint32_t i = 0; i < proj->weight_count; i++)
        (*sums)[proj->post[i]][proj->weights[i] < 0] += abs(proj->weights[i]);
    return true;
}

static bool can_wrap(const population *pop, const population_inflow *in)
{
    uint32_t values =
        MAX(MAX(pop->threshold.count, pop->current_decay.count), MAX(pop->bias.count, pop->bias_exp.count));
    bool by_neuron = in->neurons || values == pop->size;
    for (uint32_t i = 0; i < (by_neuron ? pop->size : pop->channels); i++) {
        uint32_t neuron = by_neuron ? i : neuron_at(pop, 0, i);
        spk_profile profile = neuron_profile(pop, neuron);
        int32_t bias = abs(parameter_at(pop, &pop->bias, neuron))
                       << parameter_at(pop, &pop->bias_exp, neuron);
        int64_t limit = largest_safe_sum(profile.current_decay, bias);
        for (int sign = 0; sign < 2; sign++) {
            int64_t sum = (in->neurons ? in->neurons[neuron][sign] : 0) +
                          (in->channels ? in->channels[neuron_channel(pop, neuron)][sign] : 0) +
                          (pop->soft_reset && sign ? profile.threshold : 0);
            if (sum > limit)
                return true;
        }
    }
    return false;
}

static void note_populations(const spk_network *network, const population_inflow *inflows,
                             const spk_read_options *options)
{
    const population *first = NULL;
    size_t count = 0;
    for (size_t i = network->populations.count; i--;) {
        if ((inflows[i].neurons || inflows[i].channels) &&
            can_wrap(&network->populations.items[i], &inflows[i])) {
            first = &network->populations.items[i];
            count++;
        }
    }
    char others[48] = "";
    if (count > 1)
        snprintf(others, sizeof others, " and %zu more population%s", count - 1, count > 2 ? "s" : "");
    if (first)
        note(options, "\"%s\"%s could wrap if enough inputs fire at once; a run stops if that happens",
             first->name, others);
}

bool note_wrapping_sums(spk_network *network, const spk_read_options *options, spk_error *err)
{
    if (!options || !options->note || network->wraps_noted)
        return true;
    network->wraps_noted = true;
    pool memory = {0};
    population_inflow *inflows = POOL_NEW(&memory, population_inflow, network->populations.count);
    bool summed = inflows != NULL;
    for (size_t i = 0; summed && i < network->projections.count; i++) {
        const projection *proj = &network->projections.items[i];
        summed = add_projection(&memory, &inflows[proj->to], proj, &network->populations.items[proj->to]);
    }
    if (summed)
        note_populations(network, inflows, options);
    pool_free(&memory);
    return summed || fail_memory(err);
}
