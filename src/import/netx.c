/* netx, as Lava-dl and SLAYER write it: a chain of layers, already in the chip's integers. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "chip/chip.h"
#include "import/formats.h"
#include "import/h5.h"
#include "import/torch.h"

/* Beyond this the trainer clamps the exponent of its batch normalisation, but writes it unclamped. */
enum { LARGEST_NORM_EXP = 3 };
/* The chip's weight for a 1 of the trainer, unless its user chose another, which the file does not say. */
enum { TRAINER_SCALE = 64 };
/* Lava-dl's threshold for a layer that does not spike. */
enum { READOUT_THRESHOLD = (1 << 18) - 1 };

typedef struct netx_layer {
    importer *im;
    model *model;
    const char *group, *name, *type;
    const char *neuron; /* its group, or NULL */
    tensor_shape shape;
    flow *flow; /* what enters the layer, and then what leaves it */
    bool last;  /* of those on the chip */
} netx_layer;

static bool is_type(const netx_layer *l, const char *type)
{
    return strcmp(l->type, type) == 0;
}

static bool read_values(const netx_layer *l, const char *group, const char *name, bool needed, values *result)
{
    tensor given;
    return (needed ? h5_numbers : h5_optional_numbers)(l->im, group, name, &given) &&
           tensor_spread(l->im, &given, name, &l->shape, true, result);
}

/* 0 if it is absent. */
static bool read_setting(const netx_layer *l, const char *group, const char *name, int limit, int32_t *result)
{
    values given;
    if (!read_values(l, group, name, false, &given))
        return false;
    double value = value_at(given, 0);
    if (!values_uniform(given) || fabs(value) > limit || value != floor(value))
        return fail_input(l->im->err, "%s: must be one whole number from -%d to %d", name, limit, limit);
    *result = (int32_t)value;
    return true;
}

static bool check_neuron_kind(const netx_layer *l, const char *group)
{
    const char *type;
    int32_t graded;
    if (!h5_string(l->im, group, "type", &type) || !read_setting(l, group, "gradedSpike", 1, &graded))
        return false;
    if (graded || strcmp(type, "SDNN") == 0)
        return fail_input(l->im->err, "these %s neurons send graded spikes, which the chip does not have",
                          type);
    if (strstr(type, "RF"))
        return fail_input(l->im->err, "%s neurons are resonators, which the chip does not have", type);
    return strcmp(type, "CUBA") == 0 || strcmp(type, "LOIHI") == 0 ||
           fail_input(l->im->err, "the chip has no %s neurons, only CUBA and LOIHI", type);
}

/* Batch normalisation divides the input by a power of 2. Multiplying the threshold instead rounds nothing. */
static bool apply_norm(const netx_layer *l, const char *group, model_population *pop)
{
    int32_t exponent;
    if (!read_setting(l, group, "weight_exp", INT16_MAX, &exponent))
        return false;
    exponent = MAX(-LARGEST_NORM_EXP, MIN(exponent, LARGEST_NORM_EXP));
    values factor;
    if (!values_constant(l->im, ldexp(1, abs(exponent)), &factor))
        return false;
    if (exponent <= 0)
        return flow_scale(l->im, &pop->input, factor);
    note(l->im->options,
         "\"%s\": its threshold is multiplied by %g, in place of dividing its input (weight_exp)", l->name,
         *factor.data);
    linear scale = linear_diagonal((uint32_t)shape_size(&l->shape), factor);
    return linear_apply(l->im, &scale, pop->threshold, &pop->threshold);
}

static bool read_neuron(const netx_layer *l, model_population *pop)
{
    static const double less_one = -1;
    const char *group = l->neuron;
    values decay;
    if (!read_values(l, group, "iDecay", true, &decay))
        return false;
    for (size_t i = 0; i < decay.count; i++)
        if (decay.data[i] < 1 || decay.data[i] > FULL_DECAY)
            return fail_input(l->im->err, "iDecay: %g is outside the chip's 1 to %d", decay.data[i],
                              FULL_DECAY);
    return values_add(l->im, decay, (values){&less_one, 1}, &pop->current_decay) &&
           read_values(l, group, "vDecay", true, &pop->voltage_decay) &&
           read_values(l, group, "vThMant", true, &pop->threshold) &&
           read_values(l, group, "refDelay", false, &pop->refractory) &&
           read_setting(l, group, "wgtExp", MAX_WEIGHT_EXP, &pop->weight_exp) && apply_norm(l, group, pop);
}

static bool check_input_shape(const netx_layer *l, const tensor_shape *s)
{
    tensor_shape told;
    return shape_from_options(l->im, &told) &&
           (!told.rank || shape_size(&told) == shape_size(s) ||
            fail_input(l->im->err, "--input-shape: is %s, but the file's input is %s", SHAPE_TEXT(told),
                       SHAPE_TEXT(*s)));
}

static bool add_host(const netx_layer *l, const char *name, const tensor_shape *s)
{
    model_population host = {.name = name, .shape = *s, .channels_first = true, .host = true};
    return shape_check(l->im, s) && check_input_shape(l, s) && model_add(l->im, l->model, &host, l->flow);
}

/* The layer's own spikes come back before its delay. */
static bool add_recurrence(const netx_layer *l, flow *input)
{
    const char *name = is_type(l, "recurrent") ? "recWeight" : "weight_rec";
    tensor weight;
    flow back;
    return h5_numbers(l->im, l->group, name, &weight) &&
           flow_from_spikes(l->im, (uint32_t)l->model->populations.count, &l->shape, &back) &&
           torch_dense(l->im, &weight, name, shape_size(&l->shape), &back) && flow_add(l->im, input, &back);
}

static bool never_spikes(const model_population *pop)
{
    double threshold = value_at(pop->threshold, 0);
    return values_uniform(pop->threshold) && (threshold == MAX_THRESHOLD || threshold == READOUT_THRESHOLD);
}

static bool make_readout(const netx_layer *l, model_population *pop)
{
    static const double worth = 1.0 / TRAINER_SCALE;
    if (!l->last)
        return fail_input(l->im->err, "has no neuron, which only the last layer may lack");
    values decay = pop->voltage_decay;
    model_make_readout(l->im, l->model, pop);
    pop->voltage_decay = decay.data ? decay : pop->voltage_decay;
    pop->worth = (values){&worth, 1};
    pop->late = false;
    note(l->im->options, "\"%s\" does not spike, so it is a read-out: its voltage is its output", l->name);
    return true;
}

/* Makes the layer's population, with what flows in as its input. The trainers hold each layer's spikes back
 * for a step, as the chip does, and add a bias after the current. */
static bool add_population(const netx_layer *l)
{
    model_population pop = {
        .name = l->name, .shape = l->shape, .channels_first = true, .input = *l->flow, .late = true};
    if (l->neuron && !read_neuron(l, &pop))
        return fail_within(l->im->err, "neuron: ");
    if ((!l->neuron || (l->last && never_spikes(&pop))) && !make_readout(l, &pop))
        return false;
    pop.bias = pop.input.bias;
    pop.input.bias = (values){0};
    values delays;
    if (!model_add(l->im, l->model, &pop, l->flow) || !read_values(l, l->group, "delay", false, &delays))
        return false;
    if (l->last) {
        model_mark_output(l->model, (uint32_t)l->model->populations.count - 1);
        l->model->output_delays = delays;
    }
    if (delays.data && l->last)
        note(l->im->options, "\"%s\": its delay is left to the host, since no synapse follows", l->name);
    return !delays.data || flow_delay(l->im, l->flow, delays);
}

static bool read_input(const netx_layer *l)
{
    if (l->flow->term_count)
        return fail_input(l->im->err, "an input layer must come first");
    values gain, offset, delays;
    if (!read_values(l, l->group, "weight", false, &gain) ||
        !read_values(l, l->group, "bias", false, &offset))
        return false;
    if (gain.data || offset.data)
        note(l->im->options, "\"%s\": its weight and bias scale the input, and are left to the host",
             l->name);
    if (!l->neuron)
        return add_host(l, l->name, &l->shape) && read_values(l, l->group, "delay", false, &delays) &&
               (!delays.data || flow_delay(l->im, l->flow, delays));
    if (!values_uniform(gain) || !values_uniform(offset))
        return fail_input(l->im->err, "an input layer's weight and bias must each be one number");
    const char *type;
    if (!h5_string(l->im, l->neuron, "type", &type))
        return false;
    if (strcmp(type, "CUBA") == 0) /* Lava-dl rounds its data as it does weights */
        l->model->training.input_step = 2.0 / TRAINER_SCALE;
    l->model->training.input_gain = gain.data ? gain.data[0] : TRAINER_SCALE;
    l->model->training.input_offset = value_at(offset, 0);
    *l->flow = (flow){.shape = l->shape};
    return check_input_shape(l, &l->shape) && add_population(l);
}

static bool read_dense(netx_layer *l)
{
    tensor weight;
    size_t outputs = shape_size(&l->shape);
    l->shape = flat_shape(outputs);
    if (!h5_numbers(l->im, l->group, "weight", &weight))
        return false;
    tensor_shape inputs = flat_shape(weight.count / outputs);
    return (l->flow->term_count || add_host(l, "input", &inputs)) &&
           torch_dense(l->im, &weight, "weight", outputs, l->flow) &&
           (is_type(l, "dense") || add_recurrence(l, l->flow));
}

/* A stride leaves the input open: several sizes give this output, and each numbers its pixels otherwise. */
static bool infer_input(const netx_layer *l, const window *w, uint64_t channels)
{
    grid out;
    tensor_shape told, likely = {3, {channels}};
    if (!shape_as_grid(l->im, &l->shape, 2, true, &out) || !shape_from_options(l->im, &told))
        return false;
    if (told.rank)
        return add_host(l, "input", &told);
    for (int i = 0; i < 2; i++) {
        int64_t covered = (int64_t)((i ? out.width : out.height) - 1) * w->stride[i] +
                          (int64_t)(w->taps[i] - 1) * w->dilation[i] + 1;
        uint64_t smallest = (uint64_t)MAX(covered - w->pad_before[i] - w->pad_after[i], 1);
        likely.axes[1 + i] = divide_up(smallest, w->stride[i]) * w->stride[i];
    }
    if (w->stride[0] == 1 && w->stride[1] == 1)
        return add_host(l, "input", &likely);
    return fail_input(
        l->im->err,
        "the file has no input layer, and inputs of several sizes give this strided layer's shape; "
        "most likely it needs --input-shape %" PRIu64 ",%" PRIu64 ",%" PRIu64,
        likely.axes[0], likely.axes[1], likely.axes[2]);
}

/* SLAYER leaves out a kernel's axes of length 1. */
static bool restore_axes(const netx_layer *l, tensor *weight)
{
    uint32_t taps[2] = {0, 0};
    if (weight->shape.rank >= 4 || !torch_read_pair(l->im, l->group, "kernelSize", 1, taps))
        return weight->shape.rank >= 4;
    uint64_t outputs = l->shape.axes[0], each = shape_count(3, (uint64_t[]){outputs, taps[0], taps[1]});
    if (each && weight->count % each == 0)
        weight->shape = (tensor_shape){4, {outputs, weight->count / each, taps[0], taps[1]}};
    return true;
}

static bool read_conv(const netx_layer *l)
{
    tensor weight;
    window w;
    uint32_t groups;
    if (!h5_numbers(l->im, l->group, "weight", &weight) || !restore_axes(l, &weight))
        return false;
    if (!l->flow->term_count && !(torch_read_conv(l->im, l->group, 2, &weight, &w, &groups) &&
                                  infer_input(l, &w, weight.shape.axes[1] * groups)))
        return false;
    return torch_conv(l->im, l->group, 2, &weight, l->flow);
}

static bool read_pool(const netx_layer *l)
{
    window w = PLAIN_WINDOW;
    tensor size, weight;
    grid in;
    if (!h5_numbers(l->im, l->group, "kernelSize", &size) ||
        !pair_from_tensor(l->im, &size, "kernelSize", 1, w.taps) ||
        !h5_numbers(l->im, l->group, "weight", &weight))
        return false;
    if (weight.count != 1 && weight.count != (size_t)w.taps[0] * w.taps[1])
        return fail_input(l->im->err, "weight: has shape %s, but needs one value, or %u x %u",
                          SHAPE_TEXT(weight.shape), w.taps[0], w.taps[1]);
    memcpy(w.stride, w.taps, sizeof w.stride);
    if (!torch_read_window(l->im, l->group, &w) ||
        (!l->flow->term_count && !infer_input(l, &w, l->shape.axes[0])) ||
        !shape_as_grid(l->im, &l->flow->shape, 2, true, &in))
        return false;
    /* The trainer appends as many rows and columns of zeros as the pool would leave over. */
    w.pad_after[0] += in.height % w.taps[0];
    w.pad_after[1] += in.width % w.taps[1];
    linear kernel;
    if (!kernel_pool(l->im, &in, &w, (values){weight.data, weight.count}, &kernel))
        return false;
    return flow_convolve(l->im, l->flow, &kernel, 2);
}

static bool read_synapses(netx_layer *l)
{
    if (is_type(l, "dense") || is_type(l, "recurrent") || is_type(l, "dense_rec"))
        return read_dense(l);
    if (is_type(l, "conv"))
        return read_conv(l);
    if (is_type(l, "pool"))
        return read_pool(l);
    return fail_input(l->im->err,
                      "type \"%s\" is not supported; input, dense, recurrent, dense_rec, conv, pool, "
                      "flatten and average are",
                      l->type);
}

static bool read_layer(netx_layer *l)
{
    if (is_type(l, "flatten"))
        return true;
    tensor axes, bias;
    if (!h5_numbers(l->im, l->group, "shape", &axes) || !shape_from_tensor(l->im, &axes, "shape", &l->shape))
        return false;
    if (is_type(l, "average")) {
        note(l->im->options, "\"%s\" averages spikes on the host, and is left out", l->name);
        l->model->training.output_groups = (uint32_t)shape_size(&l->shape);
        return l->last || fail_input(l->im->err, "an average must be the last layer");
    }
    /* First, since a resonator's complex weights would otherwise get the blame. */
    if (l->neuron && !check_neuron_kind(l, l->neuron))
        return fail_within(l->im->err, "neuron: ");
    if (is_type(l, "input"))
        return read_input(l);
    if (!read_synapses(l))
        return false;
    if (shape_size(&l->flow->shape) != shape_size(&l->shape))
        return fail_input(l->im->err, "shape: is %s, but the layer's synapses give %s", SHAPE_TEXT(l->shape),
                          SHAPE_TEXT(l->flow->shape));
    l->shape = l->flow->shape;
    return h5_optional_numbers(l->im, l->group, "bias", &bias) &&
           flow_add_bias(l->im, l->flow, &bias, true) && add_population(l);
}

/* Names the layers and reads their types. Those after the last one with neurons count as last too. */
static bool list_layers(importer *im, netx_layer *layers, size_t count)
{
    bool last = true;
    for (size_t i = count; i-- > 0;) {
        netx_layer *l = &layers[i];
        if (!(l->name = import_text(im, "layer%zu", i)) || !(l->group = import_text(im, "layer/%zu", i)))
            return false;
        if (!h5_has(im, "layer", l->name + strlen("layer")))
            return fail_input(im->err, "%s is missing: %zu layers must be numbered from 0", l->name, count);
        if (!h5_string(im, l->group, "type", &l->type))
            return fail_within(im->err, "%s: ", l->name);
        if (h5_has(im, l->group, "neuron") && !(l->neuron = import_text(im, "%s/neuron", l->group)))
            return false;
        l->last = last;
        last &= is_type(l, "flatten") || is_type(l, "average");
    }
    return true;
}

bool netx_read(importer *im, model *m)
{
    if (im->options->soft_reset)
        return fail_input(im->err, "--reset soft does not apply: a netx file's neurons reset to 0");
    strings members;
    if (!h5_members(im, "", "layer", &members))
        return false;
    netx_layer *layers = IMPORT_NEW(im, netx_layer, members.count);
    if (!layers || !list_layers(im, layers, members.count))
        return false;
    m->chip_units = true;
    flow passing = {0};
    for (netx_layer *l = layers; l < layers + members.count; l++) {
        l->im = im;
        l->model = m;
        l->flow = &passing;
        if (!read_layer(l))
            return fail_within(im->err, "%s: ", l->name);
    }
    if (!m->populations.count)
        return fail_input(im->err, "layer: holds no neurons");
    m->training.kind = TRAINED_SPIKING;
    m->training.input_ahead = m->populations.items[0].host;
    return true;
}
