/* The image's Poisson sources: host neurons that send any number of spikes in a step. */
#ifndef RUN_POISSON_SOURCES_H
#define RUN_POISSON_SOURCES_H

#include "run/machine.h"

/* A count is drawn by inversion: it is the least that can happen, plus the limits that 32 random bits are
 * over. */
typedef struct poisson_source {
    uint32_t population, first, size; /* first is an id */
    bool steady;                      /* its neurons spike in many of the steps */
    uint32_t limit_count;
    /* For each LANES neurons, a row of their least counts and one for each limit. With one rate, all share
     * it. */
    uint32_t *table;
    size_t table_stride;
} poisson_source;

typedef struct sources {
    poisson_source *populations;
    size_t count;
    const poisson_source **of_population; /* or NULL */
    uint64_t seed;
    size_t most_occasional; /* spikes in a step, of those that are not steady */
    uint32_t most_steps;    /* after which a total could wrap */
} sources;

/* Leaves the machine without sources if the image has none. Needs the roster. */
bool sources_load(machine *chip, const spk_image *image, spk_error *err);

/* Sets the counts of the machine's next step. They depend only on the seed, the population and the step. */
void sources_draw(const machine *chip);
/* Sends what was drawn. */
void sources_send(const machine *chip);

#endif
