/* The keys of a network file that describe a model in its own units. A failure's message starts with the key
 * at fault. */
#ifndef READ_JSON_MODEL_H
#define READ_JSON_MODEL_H

#include "read/json_array.h"

#define RULE_KEYS                                                                                            \
    "probability", "in_degree", "out_degree", "total", "with_replacement", "allow_self_connections",         \
        "falloff", "max_distance", "period"

/* Whether a population or projection has something that only spk_model_build takes. */
bool needs_whole_model(json_t *object);

/* "cell", and where the neurons are. */
bool read_model_keys(array_reader *reader, const json_t *population, spk_population_spec *spec,
                     spk_error *err);
/* Counts of synapses follow the network's scale, which keeps the share of pairs that are connected. */
bool read_rule(pool *memory, const json_t *projection, double scale, const spk_rule **rule, spk_error *err);

#endif
