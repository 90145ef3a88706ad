#ifndef FLOATS_ACTIVE_H
#define FLOATS_ACTIVE_H

#include <stddef.h>
#include <stdint.h>

/* The sources that are not 0. */
typedef struct active_set {
    const uint32_t *sources;
    const float *values;
    size_t count;
} active_set;

/* Lists the values that are not 0. Both arrays have room for all. */
active_set find_active(const float *dense, uint32_t count, uint32_t *sources, float *amounts);

#endif
