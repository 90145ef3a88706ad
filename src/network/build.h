/* What the builder's files share. Each failure starts with the field at fault. */
#ifndef NETWORK_BUILD_H
#define NETWORK_BUILD_H

#include "chip/chip.h"
#include "network/array.h"
#include "network/network.h"

#define ONLY_WHOLE "only a model that is built whole has it: by spk_model_build, or in Python with dt or seed"

extern const field weight_range, delay_range;

/* Names must be UTF-8, and within the limit. The message starts with ": ". */
bool check_name(const char *name, spk_error *err);

/* Whether the array is flat or has the population's shape, with one element per neuron. */
bool array_covers(const spk_array *array, const population *pop);
/* Checks that the array has one value, one per channel, or one per neuron. */
bool array_check_spread(const spk_array *array, const char *name, const population *pop, spk_error *err);
/* Puts "populations[3]." or the like in front of a failure. */
bool fail_in_list(const char *list, size_t index, spk_error *err);
/* Gives a parameter of one of the network's populations new values, one for each neuron and in range. */
bool network_replace_parameter(spk_network *network, const population *pop, parameter *replaced,
                               const int32_t *values, spk_error *err);

/* The populations without their parameters, to check shapes by. `failed` is the one at fault. */
spk_network *network_create_outline(const spk_population_spec *populations, size_t count, size_t *failed,
                                    spk_error *err);

typedef struct projection_outline {
    const population *from, *to;
    uint32_t rank;
    uint64_t shape[4]; /* of its weights, were they spelt out */
} projection_outline;

/* As spk_network_add_projection. feed may be NULL. */
bool network_add_projection(spk_network *network, const spk_projection_spec *spec, const array_feed *feed,
                            spk_error *err);
/* Checks all but the values, and adds to a count of weights that must stay within the network's limit.
 * outline may be NULL. */
bool network_weigh_projection(const spk_network *network, const spk_projection_spec *spec, uint64_t *total,
                              projection_outline *outline, spk_error *err);

/* Checks a convolution against its populations, sets its axes and groups, and gives its kernel's shape. */
bool conv_prepare(projection *proj, const spk_projection_spec *spec, const population *from,
                  const population *to, uint64_t kernel_shape[4], spk_error *err);
/* Gives a population of fewer axes three, without moving a neuron. */
void conv_expand_shape(population *pop);

#endif
