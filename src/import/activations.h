/* What a model does with the calibration's data, in floating point. */
#ifndef IMPORT_ACTIVATIONS_H
#define IMPORT_ACTIVATIONS_H

#include "floats/float_map.h"
#include "floats/samples.h"
#include "import/model.h"

/* A lack of memory is left for the pool to show. */
float_map float_map_from(const linear *map, pool *memory);

/* Finds the model's one host population, and checks x against it. */
bool model_measure_samples(const model *m, const spk_array *x, uint32_t *input, sample_set *samples,
                           spk_error *err);

/* Called for each sample in its order, on the calling thread. by_population has the host's values too. */
typedef void activation_reader(void *context, const float *const *by_population);

/* For a network of rectifiers, whose populations stand in the order in which they are computed. Of many
 * samples it takes some, evenly spread. A sample with steps counts by its mean. */
bool model_activations(importer *im, const model *m, const sample_set *samples, activation_reader *read,
                       void *context);

#endif
