/* A whole network from its specs, quantised if that was asked for. */
#include <string.h>

#include "base/error.h"
#include "network/build.h"
#include "quantise/quantise.h"
#include "read/readers.h"

bool add_next_population(spk_network *network, const spk_population_spec *spec, spk_error *err)
{
    return spk_network_add_population(network, spec, err) ||
           fail_in_list("populations", network->populations.count, err);
}

bool add_next_projection(spk_network *network, const spk_projection_spec *spec, const array_feed *feed,
                         spk_error *err)
{
    return network_add_projection(network, spec, feed, err) ||
           fail_in_list("projections", network->projections.count, err);
}

bool weigh_projection(const spk_network *network, size_t index, const spk_projection_spec *spec,
                      uint64_t *total, spk_error *err)
{
    return network_weigh_projection(network, spec, total, err) || fail_in_list("projections", index, err);
}

static void *copy_specs(pool *memory, const void *specs, size_t count, size_t size)
{
    void *copy = pool_alloc(memory, count, size);
    return copy && count ? memcpy(copy, specs, count * size) : copy;
}

spk_network *spk_network_build(const char *name, const spk_population_spec *populations,
                               size_t population_count, const spk_projection_spec *projections,
                               size_t projection_count, const spk_read_options *options, spk_error *err)
{
    bool quantise = options && options->quantise;
    pool memory = {0};
    spk_network *network = spk_network_create(name, err);
    bool built = network && (!options || check_rounding_options(options, err));
    quantisation record = {0};
    if (built && quantise) {
        spk_population_spec *scaled_populations =
            copy_specs(&memory, populations, population_count, sizeof *populations);
        spk_projection_spec *scaled_projections =
            copy_specs(&memory, projections, projection_count, sizeof *projections);
        built = memory.failed ? fail_memory(err)
                              : quantise_specs(scaled_populations, population_count, scaled_projections,
                                               projection_count, options, &memory, &record, err);
        populations = scaled_populations;
        projections = scaled_projections;
    }
    for (size_t i = 0; built && i < population_count; i++)
        built = add_next_population(network, &populations[i], err);
    uint64_t weights = 0;
    for (size_t i = 0; built && i < projection_count; i++)
        built = weigh_projection(network, i, &projections[i], &weights, err);
    for (size_t i = 0; built && i < projection_count; i++)
        built = add_next_projection(network, &projections[i], NULL, err);
    built = built && (!quantise || network_keep_record(network, &record, projections, err));
    if (built && quantise)
        network_set_scales(network, &record, population_count);
    pool_free(&record.memory);
    pool_free(&memory);
    if (built && (!quantise || note_wrapping_sums(network, options, err)))
        return network;
    spk_network_free(network);
    return NULL;
}
