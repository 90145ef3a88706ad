/* The readers of text formats. options is not NULL. The caller puts the path in front of an error. */
#ifndef READ_READERS_H
#define READ_READERS_H

#include <synpack/model.h>

#include "base/input.h"
#include "network/array.h"

enum { NETWORK_FILE_VERSION = 1 };

spk_network *read_json_network(input *in, const char *path, const spk_read_options *options,
                               const spk_job *job, spk_error *err);
spk_network *read_connections(input *in, const spk_read_options *options, const spk_job *job, spk_error *err);

/* An empty network with the model's name, step and seed. */
spk_network *create_for_model(const spk_model *model, spk_error *err);
/* The builder's calls, with "populations[3]." or the like in front of a failure. */
bool add_next_population(spk_network *network, const spk_population_spec *spec, spk_error *err);
bool add_next_projection(spk_network *network, const spk_projection_spec *spec, const array_feed *feed,
                         spk_error *err);
bool weigh_projection(const spk_network *network, size_t index, const spk_projection_spec *spec,
                      uint64_t *total, spk_error *err);

#endif
