/* One population or projection of a network file, as the builder takes it. A failure's message starts with
 * the key at fault. */
#ifndef READ_JSON_SPEC_H
#define READ_JSON_SPEC_H

#include "base/name_table.h"
#include "read/json_array.h"

/* What a projection's conveniences need to know of its source. */
typedef struct source_shape {
    uint32_t rank, channels;
} source_shape;

typedef struct spec_reader {
    array_reader arrays; /* its store holds what the specs point to, besides the JSON */
    pool memory;         /* holds the rest */
    double scale;        /* of the populations' sizes */
    name_table populations;
    VEC(source_shape) shapes; /* by the number of the name */
} spec_reader;

/* The format's words. Each list ends with NULL. */
extern const char *const projection_types[]; /* those of spk_projection_type, then "pool" and "random" */
extern const char *const reset_modes[];      /* hard, then soft */

bool read_population_spec(spec_reader *reader, json_t *object, spk_population_spec *spec, spk_error *err);
bool read_projection_spec(spec_reader *reader, json_t *object, spk_projection_spec *spec, spk_error *err);

#endif
