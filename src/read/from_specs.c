/* A whole network from its specs: drawn, and quantised where it has cells or that was asked for. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "draw/draw.h"
#include "network/attribute.h"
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
    return network_weigh_projection(network, spec, total, NULL, err) ||
           fail_in_list("projections", index, err);
}

static void *copy_specs(pool *memory, const void *specs, size_t count, size_t size)
{
    void *copy = pool_alloc(memory, count, size);
    return copy && count ? memcpy(copy, specs, count * size) : copy;
}

spk_network *create_for_model(const spk_model *model, spk_error *err)
{
    if (model->dt_ms && !check_step_ms(model->dt_ms, err))
        return (void)fail_within(err, "dt"), NULL;
    if (model->seed > INT64_MAX)
        return (void)fail_input(err, "seed: %" PRIu64 " is over the limit of 2^63 - 1", model->seed), NULL;
    spk_network *network = spk_network_create(model->name, err);
    if (network) {
        network->step_ms = model->dt_ms;
        network->seed = model->seed;
    }
    return network;
}

static bool has_cells(const spk_model *model)
{
    for (size_t i = 0; i < model->population_count; i++)
        if (model->populations[i].cell)
            return true;
    return false;
}

/* Each drawn projection is freed once the network has it, unless the record still needs its edges. */
static bool add_specs(spk_network *network, const spec_draw *specs, const spk_job *job, spk_error *err)
{
    bool built = true;
    for (size_t i = 0; built && i < specs->population_count; i++)
        built = add_next_population(network, &specs->populations[i], err);
    uint64_t weights = 0;
    for (size_t i = 0; built && i < specs->projection_count; i++)
        built = weigh_projection(network, i, &specs->projections[i], &weights, err);
    for (size_t i = 0; built && i < specs->projection_count; i++) {
        built = job_report(job, "building", i, specs->projection_count, err) &&
                add_next_projection(network, &specs->projections[i], NULL, err);
        if (!specs->quantised)
            pool_free(&specs->projection_memory[i]);
    }
    return built;
}

static bool build_specs(spk_network *network, const spec_draw *specs, bool cells,
                        const spk_read_options *options, const spk_job *job, spk_error *err)
{
    bool rounds = options->quantise || cells || specs->delays_in_ms;
    quantisation record = {.of_model = true, .dt_ms = network->step_ms, .delays_in_ms = specs->delays_in_ms};
    bool built = ((cells && !options->decays) || check_rounding_options(options, err)) &&
                 draw_specs(specs, job, err) &&
                 (!rounds || quantise_specs(specs->populations, specs->population_count, specs->projections,
                                            specs->projection_count, options, specs->memory, &record, err)) &&
                 add_specs(network, specs, job, err) &&
                 (!rounds || network_keep_record(network, &record, specs->projections, err));
    if (built && rounds)
        network_set_scales(network, &record, specs->population_count);
    pool_free(&record.memory);
    return built && (!rounds || note_wrapping_sums(network, options, err));
}

spk_network *spk_model_build(const spk_model *model, const spk_read_options *options, const spk_job *job,
                             spk_error *err)
{
    static const spk_read_options defaults = {0};
    options = options ? options : &defaults;
    spk_network *network = create_for_model(model, err);
    if (!network)
        return NULL;
    pool memory = {0};
    spec_draw specs = {.populations = copy_specs(&memory, model->populations, model->population_count,
                                                 sizeof *model->populations),
                       .population_count = model->population_count,
                       .projections = copy_specs(&memory, model->projections, model->projection_count,
                                                 sizeof *model->projections),
                       .projection_count = model->projection_count,
                       .seed = model->seed,
                       .quantised = options->quantise,
                       .delays_in_ms = model->dt_ms && !model->delays_in_steps,
                       .memory = &memory,
                       .projection_memory = POOL_NEW(&memory, pool, model->projection_count)};
    bool built =
        memory.failed ? fail_memory(err) : build_specs(network, &specs, has_cells(model), options, job, err);
    for (size_t i = 0; specs.projection_memory && i < specs.projection_count; i++)
        pool_free(&specs.projection_memory[i]);
    pool_free(&memory);
    if (built)
        return network;
    spk_network_free(network);
    return NULL;
}

spk_network *spk_network_build(const char *name, const spk_population_spec *populations,
                               size_t population_count, const spk_projection_spec *projections,
                               size_t projection_count, const spk_read_options *options, spk_error *err)
{
    const spk_model model = {.name = name,
                             .populations = populations,
                             .population_count = population_count,
                             .projections = projections,
                             .projection_count = projection_count};
    return spk_model_build(&model, options, NULL, err);
}
