/* From a model to the builder's specs, through the quantiser. */
#include "import/to_network.h"

#include <string.h>

#include "import/align.h"
#include "import/auxiliary.h"
#include "import/correct.h"
#include "import/remember.h"
#include "quantise/quantise.h"

static spk_array array_of(values v)
{
    return v.data ? (spk_array){v.data, SPK_FLOAT64, v.count != 1, {v.count}} : (spk_array){0};
}

/* Any shape of the same size numbers the neurons alike, so a population takes the one its kernels need. */
static bool takes_grid(const model_population *pop, const grid *g)
{
    return !pop->grid.channels || grid_equal(&pop->grid, g);
}

static bool keeps_kernel(model_population *from, model_population *to, const term *t)
{
    const linear *map = &t->map;
    if (!takes_grid(from, &map->in) || !takes_grid(to, &map->out) ||
        (from == to && !grid_equal(&map->in, &map->out)) || !values_per_channel(t->input_delays, &map->in) ||
        !values_per_channel(t->output_delays, &map->out))
        return false;
    from->grid = map->in;
    to->grid = map->out;
    return true;
}

static void describe_kernel(const linear *map, spk_projection_spec *spec)
{
    spec->weights =
        (spk_array){map->weights.data,
                    SPK_FLOAT64,
                    4,
                    {map->y.taps, map->x.taps, map->in.channels / map->groups, map->out.channels}};
    spec->groups = map->groups;
    for (size_t i = 0; i < 2; i++) {
        const conv_axis *axis = i ? &map->x : &map->y;
        spec->stride[i] = axis->stride;
        spec->dilation[i] = axis->dilation;
        spec->padding[2 * i] = axis->pad_before;
        spec->padding[2 * i + 1] = axis->pad_after;
    }
}

static bool describe_edges(importer *im, const linear *map, spk_projection_spec *spec)
{
    uint32_t *pre = POOL_NEW(&im->memory, uint32_t, map->weights.count);
    if (!pre)
        return fail_memory(im->err);
    for (uint32_t input = 0; input < map->inputs; input++)
        for (uint32_t edge = map->row_start[input]; edge < map->row_start[input + 1]; edge++)
            pre[edge] = input;
    spec->pre = (spk_array){pre, SPK_UINT32, 1, {map->weights.count}};
    spec->post = (spk_array){map->post, SPK_UINT32, 1, {map->weights.count}};
    return true;
}

/* A source and a target of the weight at index. For a kernel, the first of their channels. */
static void ends_of_weight(const linear *map, const spk_projection_spec *spec, size_t index, size_t ends[2])
{
    if (map->type == SPK_PROJECTION_CONV) {
        uint32_t output = (uint32_t)(index % map->out.channels), inputs = map->in.channels / map->groups;
        uint32_t input =
            output / (map->out.channels / map->groups) * inputs + index / map->out.channels % inputs;
        ends[0] = grid_index(&map->in, input, 0, 0);
        ends[1] = grid_index(&map->out, output, 0, 0);
    } else if (map->type == SPK_PROJECTION_SPARSE) {
        ends[0] = ((const uint32_t *)spec->pre.data)[index];
        ends[1] = map->post[index];
    } else {
        ends[0] = map->type == SPK_PROJECTION_DENSE ? index / map->outputs : index;
        ends[1] = index % map->outputs;
    }
}

static bool describe_delays(importer *im, const term *t, spk_projection_spec *spec)
{
    spec->delays = array_of(t->input_delays);
    if (t->input_delays.count <= 1 && !t->output_delays.data)
        return true;
    spec->delays = t->map.type == SPK_PROJECTION_ONE_TO_ONE ? array_of(t->input_delays) : spec->weights;
    size_t count = array_count(&spec->delays);
    uint8_t *delays = POOL_NEW(&im->memory, uint8_t, count);
    if (!delays)
        return fail_memory(im->err);
    for (size_t i = 0, ends[2]; i < count; i++) {
        ends_of_weight(&t->map, spec, i, ends);
        delays[i] = (uint8_t)(value_at(t->input_delays, ends[0]) + value_at(t->output_delays, ends[1]));
    }
    spec->delays.data = delays;
    spec->delays.type = SPK_UINT8;
    return true;
}

static bool describe_projection(importer *im, model *m, model_population *to, term t,
                                spk_projection_spec *spec)
{
    model_population *from = &m->populations.items[t.source];
    if (t.map.type == SPK_PROJECTION_CONV && !keeps_kernel(from, to, &t) &&
        !linear_unroll(im, &t.map, &t.map))
        return false;
    if (t.map.unrolled)
        note(im->options,
             "\"%s\" to \"%s\": no single kernel does what this path does, so its %zu synapses "
             "are listed one by one",
             from->name, to->name, t.map.weights.count);
    *spec = (spk_projection_spec){.from = from->name,
                                  .to = to->name,
                                  .type = t.map.type,
                                  .weights = array_of(t.map.weights),
                                  .weight_exp = to->weight_exp};
    if (t.map.type == SPK_PROJECTION_CONV)
        describe_kernel(&t.map, spec);
    if (t.map.type == SPK_PROJECTION_DENSE)
        spec->weights = (spk_array){t.map.weights.data, SPK_FLOAT64, 2, {t.map.inputs, t.map.outputs}};
    return (t.map.type != SPK_PROJECTION_SPARSE || describe_edges(im, &t.map, spec)) &&
           describe_delays(im, &t, spec);
}

static spk_population_spec population_spec_of(const model_population *pop, values bias)
{
    static const uint8_t weight_unit = 6; /* the chip counts a bias in 64ths of a weight */
    tensor_shape s = pop->grid.channels ? grid_shape(&pop->grid, 2) : pop->shape;
    spk_population_spec spec = {.name = pop->name,
                                .rank = s.rank,
                                .channels_first = pop->grid.channels ? pop->grid.channels_first
                                                                     : pop->channels_first && s.rank > 1,
                                .host = pop->host,
                                .soft_reset = pop->soft_reset,
                                .threshold = array_of(pop->threshold),
                                .current_decay = array_of(pop->current_decay),
                                .voltage_decay = array_of(pop->voltage_decay),
                                .refractory = array_of(pop->refractory),
                                .bias = array_of(bias),
                                .bias_exp = {&weight_unit, bias.data ? SPK_UINT8 : SPK_ABSENT, 0, {0}}};
    memcpy(spec.shape, s.axes, sizeof spec.shape);
    return spec;
}

typedef struct specs {
    VEC(spk_population_spec) populations;
    VEC(spk_projection_spec) projections;
    quantisation record;
} specs;

static bool describe(importer *im, model *m, specs *all)
{
    for (size_t i = 0; i < m->populations.count; i++) {
        model_population *to = &m->populations.items[i];
        for (size_t k = 0; k < to->input.term_count; k++) {
            spk_projection_spec spec;
            if (!describe_projection(im, m, to, to->input.terms[k], &spec) ||
                !IMPORT_PUSH(im, &all->projections, spec))
                return fail_within(im->err, "population \"%s\": ", to->name);
        }
    }
    double *rooms = IMPORT_NEW(im, double, m->populations.count);
    all->record.bias_room = rooms;
    for (size_t i = 0; rooms && i < m->populations.count; i++) {
        const model_population *pop = &m->populations.items[i];
        values bias;
        rooms[i] = 64 * pop->bias_room;
        if (!values_add(im, pop->bias, pop->input.bias, &bias) ||
            !IMPORT_PUSH(im, &all->populations, population_spec_of(pop, bias)))
            return false;
    }
    return rooms != NULL;
}

/* A failure names populations, since the user's file does not number them. */
static bool add_specs(spk_network *network, const specs *all, spk_error *err)
{
    for (size_t i = 0; i < all->populations.count; i++)
        if (!spk_network_add_population(network, &all->populations.items[i], err))
            return fail_within(err, "population \"%s\": ", all->populations.items[i].name);
    for (size_t i = 0; i < all->projections.count; i++) {
        const spk_projection_spec *spec = &all->projections.items[i];
        if (!spk_network_add_projection(network, spec, err))
            return fail_within(err, "\"%s\" to \"%s\": ", spec->from, spec->to);
    }
    return true;
}

static bool quantise(importer *im, const model *m, specs *all)
{
    spk_read_options options = *im->options;
    options.quantise = m->chip_units;
    all->record.rates_alike = m->training.kind == TRAINED_ANALOG;
    return quantise_specs(all->populations.items, all->populations.count, all->projections.items,
                          all->projections.count, &options, &im->memory, &all->record, im->err);
}

static bool add_auxiliaries(importer *im, const model *m, spk_network *network)
{
    const reals *corrections = NULL;
    return (m->training.kind != TRAINED_ANALOG || (corrections = correct_biases(im, m, network))) &&
           add_clocks(network, corrections, im->err) && adjust_resets(network, im->err);
}

spk_network *model_build(importer *im, model *m)
{
    specs all = {0};
    bool quantised = model_is_quantised(im, m);
    spk_network *network = spk_network_create(m->name, im->err);
    bool built = network && (quantised || check_rounding_options(im->options, im->err)) &&
                 model_align(im, m) && describe(im, m, &all) && (!quantised || quantise(im, m, &all)) &&
                 add_specs(network, &all, im->err) &&
                 (!quantised || network_keep_record(network, &all.record, all.projections.items, im->err)) &&
                 remember_training(network, m, im->err) && (!m->clocked || add_auxiliaries(im, m, network));
    if (built && quantised)
        network_set_scales(network, &all.record, m->populations.count);
    pool_free(&all.record.memory);
    if (built)
        return network;
    spk_network_free(network);
    return NULL;
}
