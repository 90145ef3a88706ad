/* A design is a core's synapse memory and input axons, at their real size. Cores with boxes of the same
 * shapes and channels share one, so it is encoded once. */
#ifndef MAPPER_BUILD_DESIGN_H
#define MAPPER_BUILD_DESIGN_H

#include "mapper/plan/plan.h"

/* An inlet says that these atoms of a group of sources send to this input axon. */
typedef struct inlet {
    uint32_t group; /* numbered across populations */
    uint16_t axon, first_atom, last_atom;
} inlet;

/* The inlets from the previous span's `end` up to this one's. All come from one kernel into boxes[box]. */
typedef struct inlet_span {
    const feed *kernel;
    uint32_t box, end;
} inlet_span;

/* If it is over a limit, only the count of what is over means anything. */
typedef struct core_design {
    pool memory;
    uint32_t core;         /* that it was made for */
    bool has_rows;         /* then it is one core's own */
    VEC(seated_box) boxes; /* those with kernels, of that core */
    spk_core tables;       /* its formats, memory and input axons; none if the words are too many */
    size_t word_count;
    bool lacks_formats;
    uint32_t pop16_axons; /* these come first */
    VEC(inlet) inlets;    /* those of the spans, then those of the rows */
    VEC(inlet_span) spans;
} core_design;

typedef struct design_library {
    pool memory;
    VEC(core_design) designs;
    intern_table known;
} design_library;

/* Gives a design to each core that has none. */
bool design_cores(plan *of, const address_book *book, design_library *library, spk_error *err);
void design_library_free(design_library *library);

/* A core that shares a design has its boxes elsewhere, and so other sources. This is what to add to the
 * groups of a span's inlets, for a core with these `boxes`. */
uint32_t span_shift(const plan *of, const core_design *design, const inlet_span *span,
                    const seated_box *boxes);

#endif
