/* Output axons: each neuron sends to every inlet that its group and atom have. */
#ifndef MAPPER_BUILD_ROUTE_H
#define MAPPER_BUILD_ROUTE_H

#include "image/build.h"
#include "mapper/build/design.h"

/* All inlets, by group. */
typedef struct routing {
    pool memory;
    const plan *of;
    const address_book *book;
    uint32_t *start; /* by group across populations */
    struct route *routes;
} routing;

/* The caller frees the pool, also after a failure. */
bool routing_build(routing *made, const plan *of, const address_book *book, const design_library *library,
                   spk_error *err);

/* Before placement, so to a core's index in the plan. */
typedef struct planned_axon {
    uint32_t core;
    uint16_t axon, type;
} planned_axon;

typedef struct axon_range {
    uint32_t first, count;
} axon_range;

/* The output axons of one core or host block. Neurons with equal axons share a range. Start with zeros. */
typedef struct outputs {
    pool memory;
    VEC(planned_axon) axons;
    VEC(axon_range) ranges;
    intern_table known;
    struct neuron_output {
        uint32_t range;
        uint16_t atom;
    } senders[HOST_BLOCK_NEURONS];
    /* Ranges found lately, since neighbouring atoms of a group mostly have the same. */
    struct recent_range {
        uint32_t group, range;
        uint16_t first_atom, last_atom;
    } recent[2048];
} outputs;

/* False if there is no memory. */
bool route_neurons(const routing *table, const resident *neurons, size_t count, outputs *out);

#endif
