/* A population and the projections into it: the numbers that must keep their ratios. */
#ifndef QUANTISE_SCALE_GROUP_H
#define QUANTISE_SCALE_GROUP_H

#include <synpack/read.h>

#include "network/build.h"
#include "quantise/record.h"

/* Smaller errors are the noise of floating point, and not worth a note. */
#define NEGLIGIBLE_ERROR 1e-6

/* Of a voltage, a current or a bias, in a unit of the weights and the threshold. */
enum { STATE_PER_UNIT = 64 };

typedef struct group_input {
    spk_projection_spec *spec;
    const population *from;
    const spk_population_spec *from_spec;
    uint32_t rank;
    uint64_t shape[4]; /* of its weights, were they spelt out */
    size_t count;      /* of the weights to round: 1 while one number stands for all */
    double unit;       /* what weight_exp makes of 1 */
    int32_t *post;     /* of a sparse projection, once group_find_targets has run */
} group_input;

typedef struct scale_group {
    spk_population_spec *spec;
    const population *outline; /* has the shape, but not the parameters */
    VEC(group_input) inputs;
    double *biases; /* with their exponents applied */
    uint32_t bias_count;
    double *gains; /* NULL, or what folding multiplies the input of each channel or neuron by */
    uint32_t gain_count;
    double bias_room;
    quantisation *record;
    const spk_projection_spec *projections; /* all, by which the record numbers them */
    const spk_read_options *options;
    pool *memory;  /* for the arrays that go into the specs */
    pool *scratch; /* lasts until the group is done */
    spk_error *err;
} scale_group;

/* The builder has accepted the outline of the spec. */
group_input group_input_of(spk_projection_spec *spec, const spk_population_spec *from_spec,
                           const population *from, const population *to);
/* Checks the population's arrays, fills in its threshold, and joins its biases with their exponents. */
bool group_prepare(scale_group *group);
/* Lets input_target be called for sparse projections. */
bool group_find_targets(scale_group *group);
/* Points the array at new elements of the same shape, and returns them. NULL if there is no memory. */
void *group_replace_elements(const scale_group *group, spk_array *array, spk_type type);
/* Room for the input's weights once they are rounded, and the array that it makes. */
int16_t *input_new_weights(const scale_group *group, const group_input *input, spk_array *rounded);
/* The nearest mantissa, at the least exponent that holds it. */
int32_t split_bias(double exact, int32_t *exponent);

/* The neuron that a weight leads to. For a kernel, the first of its channel. */
static inline uint32_t input_target(const scale_group *group, const group_input *input, size_t index)
{
    const population *to = group->outline;
    if (input->spec->type == SPK_PROJECTION_CONV)
        return neuron_at(to, 0, (uint32_t)index % to->channels);
    return input->post ? (uint32_t)input->post[index] : (uint32_t)index % to->size;
}

static inline double neuron_gain(const scale_group *group, uint32_t neuron)
{
    return group->gains ? group->gains[value_index(group->outline, group->gain_count, neuron)] : 1;
}

static inline double input_gain(const scale_group *group, const group_input *input, size_t index)
{
    return neuron_gain(group, group->gain_count > 1 ? input_target(group, input, index) : 0);
}

/* In the unit of the group's threshold. */
static inline double input_weight(const scale_group *group, const group_input *input, size_t index)
{
    return array_real(&input->spec->weights, index) * input->unit * input_gain(group, input, index);
}

/* The neuron that an array of one value, one per channel or one per neuron has in this place. */
static inline uint32_t neuron_of_value(const population *pop, uint32_t count, uint32_t index)
{
    return count == pop->size ? index : neuron_at(pop, 0, index);
}

static inline double neuron_value(const population *pop, const spk_array *array, uint32_t neuron)
{
    return array_real(array, value_index(pop, (uint32_t)array_count(array), neuron));
}

#endif
