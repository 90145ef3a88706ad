/* Arrays that are drawn from a distribution. */
#ifndef DRAW_DISTRIBUTION_H
#define DRAW_DISTRIBUTION_H

#include <synpack/model.h>

#include "base/pool.h"

/* The network file's words for spk_distribution_type. The list ends with NULL. */
extern const char *const distribution_names[];

typedef struct array_draw {
    const char *name; /* for errors, and of its stream */
    uint64_t stream;  /* of its population or projection */
    uint32_t rank;
    const uint64_t *shape;
    bool whole; /* round each value to an integer */
} array_draw;

/* If the array is a distribution, replaces it by floats that live in memory. */
bool draw_array(spk_array *array, const array_draw *how, pool *memory, const spk_job *job, spk_error *err);

#endif
