#include "support/plain_simulation.h"

#include <math.h>
#include <stdlib.h>

#include "network/network.h"

static void add_synapse(plain_simulation *simulation, plain_synapse synapse)
{
    if (!VEC_PUSH(&simulation->memory, &simulation->synapses, synapse))
        abort();
}

static void connect(plain_simulation *simulation, const projection *proj, uint32_t from, uint32_t to,
                    size_t at)
{
    const population *pops = simulation->network->populations.items;
    add_synapse(simulation,
                (plain_synapse){pops[proj->from].first + from, pops[proj->to].first + to, proj->weights[at],
                                proj->delays ? proj->delays[at] : proj->max_delay});
}

static uint32_t grid_neuron(const population *pop, uint32_t y, uint32_t x, uint32_t channel)
{
    return pop->channels_first ? (channel * pop->height + y) * pop->width + x
                               : (y * pop->width + x) * pop->channels + channel;
}

static void unroll_target(plain_simulation *simulation, const projection *proj, uint32_t y, uint32_t x,
                          uint32_t channel)
{
    const population *from = &simulation->network->populations.items[proj->from];
    const population *to = &simulation->network->populations.items[proj->to];
    uint32_t inputs = from->channels / proj->groups, group = channel / (to->channels / proj->groups);
    for (uint32_t ky = 0; ky < proj->y.taps; ky++) {
        for (uint32_t kx = 0; kx < proj->x.taps; kx++) {
            int64_t source_y = (int64_t)y * proj->y.stride + ky * proj->y.dilation - proj->y.pad_before;
            int64_t source_x = (int64_t)x * proj->x.stride + kx * proj->x.dilation - proj->x.pad_before;
            if (source_y < 0 || source_y >= from->height || source_x < 0 || source_x >= from->width)
                continue;
            for (uint32_t input = 0; input < inputs; input++)
                connect(simulation, proj, grid_neuron(from, source_y, source_x, group * inputs + input),
                        grid_neuron(to, y, x, channel),
                        ((ky * proj->x.taps + kx) * inputs + input) * to->channels + channel);
        }
    }
}

static void unroll(plain_simulation *simulation, const projection *proj)
{
    const population *from = &simulation->network->populations.items[proj->from];
    const population *to = &simulation->network->populations.items[proj->to];
    switch (proj->type) {
    case SPK_PROJECTION_DENSE:
        for (uint32_t i = 0; i < from->size; i++)
            for (uint32_t j = 0; j < to->size; j++)
                connect(simulation, proj, i, j, i * to->size + j);
        break;
    case SPK_PROJECTION_SPARSE:
        for (uint32_t i = 0; i < from->size; i++)
            for (uint32_t edge = proj->row_start[i]; edge < proj->row_start[i + 1]; edge++)
                connect(simulation, proj, i, proj->post[edge], edge);
        break;
    case SPK_PROJECTION_ONE_TO_ONE:
        for (uint32_t i = 0; i < from->size; i++)
            connect(simulation, proj, i, i, i);
        break;
    case SPK_PROJECTION_CONV:
        for (uint32_t y = 0; y < to->height; y++)
            for (uint32_t x = 0; x < to->width; x++)
                for (uint32_t channel = 0; channel < to->channels; channel++)
                    unroll_target(simulation, proj, y, x, channel);
        break;
    }
}

plain_simulation plain_start(const spk_network *network)
{
    plain_simulation simulation = {.network = network};
    simulation.neurons = POOL_NEW(&simulation.memory, plain_neuron, network->neuron_count);
    if (!simulation.neurons)
        abort();
    for (size_t i = 0; i < network->projections.count; i++)
        unroll(&simulation, &network->projections.items[i]);
    for (size_t p = 0; p < network->populations.count; p++) {
        const population *pop = &network->populations.items[p];
        for (uint32_t n = 0; pop->soft_reset && n < pop->size; n++) {
            uint32_t self = pop->first + n;
            int32_t threshold = parameter_at(pop, &pop->threshold, n);
            double lasting = (4095 - parameter_at(pop, &pop->current_decay, n)) / 4096.0;
            add_synapse(&simulation, (plain_synapse){self, self, -threshold, 0});
            add_synapse(&simulation, (plain_synapse){self, self, (int32_t)lround(threshold * lasting), 1});
        }
    }
    return simulation;
}

static int64_t decayed(int64_t value, int64_t decay)
{
    return value * (4096 - decay) / 4096;
}

static int64_t wrapped(bool *changed, int64_t value, int bits)
{
    int64_t span = INT64_C(1) << bits, result = ((value + span / 2) % span + span) % span - span / 2;
    *changed |= result != value;
    return result;
}

static bool update(plain_simulation *simulation, const population *pop, uint32_t n)
{
    const int64_t most = (1 << 23) - 1;
    plain_neuron *neuron = &simulation->neurons[pop->first + n];
    int64_t *arriving = &neuron->arriving[simulation->step % 64];
    bool wraps = false;
    int64_t input = wrapped(&wraps, 64 * *arriving, 22);
    *arriving = 0;
    int64_t kept = decayed(neuron->current, parameter_at(pop, &pop->current_decay, n) + 1);
    neuron->current = wrapped(&wraps, kept + input, 24);
    int64_t bias = parameter_at(pop, &pop->bias, n) * (1 << parameter_at(pop, &pop->bias_exp, n));
    int64_t drive = wrapped(&wraps, neuron->current + bias, 24);
    simulation->wraps += wraps;
    neuron->voltage = decayed(neuron->voltage, parameter_at(pop, &pop->voltage_decay, n)) + drive;
    if (llabs(neuron->voltage) > most) {
        neuron->voltage = neuron->voltage < 0 ? -most : most;
        simulation->clamps++;
    }
    if (neuron->held > 0) {
        neuron->held--;
        neuron->voltage = 0;
    }
    if (neuron->voltage <= 64 * parameter_at(pop, &pop->threshold, n))
        return false;
    neuron->held = parameter_at(pop, &pop->refractory, n) - 1;
    if (!pop->soft_reset)
        neuron->voltage = 0;
    return true;
}

void plain_step(plain_simulation *simulation)
{
    for (size_t p = 0; p < simulation->network->populations.count; p++) {
        const population *pop = &simulation->network->populations.items[p];
        for (uint32_t n = 0; n < pop->size; n++) {
            plain_neuron *neuron = &simulation->neurons[pop->first + n];
            neuron->spiked = (!pop->host && update(simulation, pop, n)) || neuron->injected;
            neuron->injected = false;
        }
    }
    for (size_t i = 0; i < simulation->synapses.count; i++) {
        plain_synapse synapse = simulation->synapses.items[i];
        if (simulation->neurons[synapse.from].spiked)
            simulation->neurons[synapse.to].arriving[(simulation->step + 1 + synapse.delay) % 64] +=
                synapse.weight;
    }
    simulation->step++;
}
