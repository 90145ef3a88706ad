/* The bias correction of Nagel et al., "Data-free quantization through weight equalization and bias
 * correction" (2019), with measured means. */
#include "import/correct.h"

#include "floats/float_map.h"

static bool correct_projection(const spk_network *network, const projection *proj, const float *rates,
                               float *sums)
{
    pool scratch = {0};
    uint32_t size = network->populations.items[proj->from].size;
    float *lost = POOL_NEW(&scratch, float, proj->weight_count), *means = POOL_NEW(&scratch, float, size);
    for (uint32_t i = 0; lost && i < proj->weight_count; i++)
        lost[i] = proj->unrounded[i] - (float)proj->weights[i];
    float_map errors = float_map_of(network, proj, lost, NULL, &scratch);
    float *zeros = POOL_NEW(&scratch, float, errors.scratch_size);
    uint32_t *sources = POOL_NEW(&scratch, uint32_t, size);
    bool done = !scratch.failed;
    if (done) {
        active_set active = find_active(rates, size, sources, means);
        float_map_apply(&errors, &active, 1, &(float_ring){sums, errors.outputs, 1, 0}, zeros);
    }
    pool_free(&scratch);
    return done;
}

const reals *correct_biases(importer *im, const model *m, const spk_network *network)
{
    reals *corrections = IMPORT_NEW(im, reals, network->populations.count);
    for (size_t i = 0; corrections && i < network->projections.count; i++) {
        const projection *proj = &network->projections.items[i];
        const float *rates = m->populations.items[proj->from].rates;
        reals *sums = &corrections[proj->to];
        if (!proj->unrounded || !rates)
            continue;
        sums->count = network->populations.items[proj->to].size;
        if (!sums->values && !(sums->values = IMPORT_NEW(im, float, sums->count)))
            return NULL;
        if (!correct_projection(network, proj, rates, sums->values))
            return (void)fail_memory(im->err), NULL;
    }
    return corrections;
}
