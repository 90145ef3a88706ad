/* One look at every core of an image: what it holds, and what it sends and receives in an average step. */
#ifndef INSPECT_SURVEY_H
#define INSPECT_SURVEY_H

#include <synpack/inspect.h>

#include "chip/chip.h"
#include "inspect/contents.h"

typedef struct core_flow {
    uint32_t target; /* a core's index */
    double messages, operations;
} core_flow;

/* A core or a host block. */
typedef struct surveyed_core {
    pool memory;
    VEC(population_share) shares;
    uint32_t lists, synapses;
    VEC(core_flow) flows;
    double spikes;
    double active; /* neurons that spike */
    bool all_rates_one;
    double messages_in, operations, ns;

    /* What a spike costs here; gone once the flows are known. */
    spk_input_axon *input_axons;
    uint16_t *synapses_at; /* by a list's first word */
} surveyed_core;

typedef enum direction { EAST, WEST, SOUTH, NORTH, DIRECTIONS } direction;

typedef struct chip_links {
    double messages[MESH_WIDTH][MESH_HEIGHT][DIRECTIONS]; /* by the tile that they leave */
} chip_links;

typedef struct survey {
    pool memory;
    const spk_image *image;
    uint32_t core_count, block_count; /* the blocks are the cores, then the host's */
    surveyed_core *cores;
    /* Filled by survey_estimate. */
    chip_links *links; /* by chip */
    spk_traffic traffic;
} survey;

/* rates is as for spk_image_traffic. Free the survey after a failure too. */
bool survey_cores(survey *result, const spk_image *image, const double *const *rates, const spk_job *job,
                  spk_error *err);
/* Routes the flows over the meshes, and prices the step. */
bool survey_estimate(survey *result, spk_error *err);
void survey_free(survey *result);

spk_link link_from(uint32_t chip, int x, int y, direction way);

#endif
