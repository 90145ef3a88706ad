#include "mapper/model/activity.h"

#include "base/numbers.h"

static double mean_rate(const population *pop)
{
    double sum = 0;
    for (uint32_t i = 0; i < pop->rate_count; i++)
        sum += pop->rates[i];
    return sum / pop->rate_count;
}

static double operations_of(const wiring *wires, const feed *first)
{
    double sum = 0;
    for (const feed *from = first; from; from = from->next_in) {
        /* The zeros of a matrix that is mostly full are stored, and take time too. */
        bool full = from->synapses.type == SPK_PROJECTION_DENSE &&
                    2 * from->synapse_count > from->synapses.weight_count;
        sum += wires->nodes[from->synapses.from].rate *
               (double)(full ? from->synapses.weight_count : from->synapse_count);
    }
    return sum;
}

static bool sum_along_axes(pool *owner, node *at)
{
    const population *pop = at->pop;
    const uint32_t lengths[AXES] = {pop->height, pop->width, pop->channels};
    for (int axis = 0; axis < AXES; axis++)
        at->activity[axis] = POOL_NEW(owner, double, lengths[axis] + 1);
    if (owner->failed)
        return false;
    for (uint32_t pixel = 0; pixel < population_pixels(pop); pixel++) {
        for (uint32_t channel = 0; channel < pop->channels; channel++) {
            const uint32_t place[AXES] = {pixel / pop->width, pixel % pop->width, channel};
            double share = neuron_rate(pop, node_neuron(at, pixel, channel)) / (at->rate * pop->size);
            for (int axis = 0; axis < AXES; axis++)
                at->activity[axis][place[axis] + 1] += share * lengths[axis];
        }
    }
    for (int axis = 0; axis < AXES; axis++)
        for (uint32_t i = 0; i < lengths[axis]; i++)
            at->activity[axis][i + 1] += at->activity[axis][i];
    return true;
}

bool measure_activity(wiring *wires)
{
    node *end = wires->nodes + wires->node_count;
    for (node *at = wires->nodes; at < end; at++)
        at->rate = mean_rate(at->pop);
    for (node *at = wires->nodes; at < end; at++) {
        double rows = operations_of(wires, at->dense_in) + operations_of(wires, at->sparse_in);
        at->row_rate = rows / (double)MAX(at->dense_synapses + at->sparse_synapses, 1);
        at->operations = rows + operations_of(wires, at->kernels_in);
        bool uneven = at->pop->rate_count > 1 && at->rate > 0;
        if (uneven && (at->tiled || at->kernels_out) && !sum_along_axes(&wires->memory, at))
            return false;
    }
    return true;
}
