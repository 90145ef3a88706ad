/* The one place where a network's rules and distributions become arrays. */
#ifndef DRAW_DRAW_H
#define DRAW_DRAW_H

#include <synpack/model.h>

#include "base/pool.h"

typedef struct spec_draw {
    spk_population_spec *populations;
    size_t population_count;
    spk_projection_spec *projections;
    size_t projection_count;
    uint64_t seed;
    /* A draw for one of the chip's integers is rounded, unless something later does that. */
    bool quantised, delays_in_ms;
    pool *memory;            /* for the populations' new arrays */
    pool *projection_memory; /* one for each */
} spec_draw;

/* Rewrites the specs. A network over the limits is refused before any synapse is drawn. */
bool draw_specs(const spec_draw *specs, const spk_job *job, spk_error *err);

#endif
