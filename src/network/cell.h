/* The parameters of PyNN's cells. */
#ifndef NETWORK_CELL_H
#define NETWORK_CELL_H

#include <synpack/model.h>

typedef enum cell_parameter {
    TAU_M,
    CM,
    V_REST,
    V_RESET,
    V_THRESH,
    TAU_REFRAC,
    I_OFFSET,
    V_START,
    TAU_SYN_E, /* the first that a delta cell lacks */
    TAU_SYN_I,
    CELL_PARAMETERS
} cell_parameter;

typedef struct cell_parameter_kind {
    const char *key;
    size_t offset; /* of its array in spk_cell */
    double fallback;
    bool positive;
} cell_parameter_kind;

extern const cell_parameter_kind cell_parameters[CELL_PARAMETERS];

static inline spk_array *cell_array(const spk_cell *cell, cell_parameter which)
{
    return (spk_array *)((const char *)cell + cell_parameters[which].offset);
}

#endif
