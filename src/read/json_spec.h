/* One population or projection of a network file, as the builder takes it. A failure's message starts with
 * the key at fault. */
#ifndef READ_JSON_SPEC_H
#define READ_JSON_SPEC_H

#include "base/name_table.h"
#include "read/array_store.h"
#include "read/json_value.h"

/* What a projection's conveniences need to know of its source. */
typedef struct source_shape {
    uint32_t rank, channels;
} source_shape;

typedef struct spec_reader {
    const char *path;   /* of the network file */
    array_store arrays; /* holds what the specs point to, besides the JSON */
    pool memory;        /* holds the rest */
    VEC(char *) files;
    name_table populations;
    VEC(source_shape) shapes; /* by the number of the name */
} spec_reader;

/* The format's words. Each list ends with NULL. */
extern const char *const projection_types[]; /* those of spk_projection_type, then "pool" */
extern const char *const reset_modes[];      /* hard, then soft */

bool read_population_spec(spec_reader *reader, json_t *object, spk_population_spec *spec, spk_error *err);
bool read_projection_spec(spec_reader *reader, json_t *object, spk_projection_spec *spec, spk_error *err);

#endif
