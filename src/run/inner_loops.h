/* The inner loops, written once and compiled for each instruction set. */
#ifndef RUN_INNER_LOOPS_H
#define RUN_INNER_LOOPS_H

#include "run/machine.h"

typedef struct inner_loops {
    /* Adds the messages' lists to their cores' rings. A delay of 0 arrives in `step`. */
    void (*deliver)(const dendrites *cores, const message *messages, size_t count, uint32_t step);
    /* Adds what these spikes bring. */
    void (*add_fused)(const fusion *fused, const fused_spikes *spikes, char *rings);
    /* Moves the wanted spikes from the groups' masks to a list of slots, and gives its end. It may write up
     * to LANES past that. */
    uint32_t *(*take_slots)(uint32_t *spikes, const uint32_t *wanted, uint32_t groups, uint32_t first_slot,
                            uint32_t *list);
    /* Takes groups of compartments through a step, empties their input, and gives each group's spike mask. */
    void (*update)(lane_state *state, const lane_parameters *const *parameters, uint16_t *input,
                   uint32_t groups, uint32_t *fired);
    /* The same for a watched core. It also gives each group's masks of what wrapped. */
    void (*update_watched)(lane_state *state, const lane_parameters *const *parameters, uint32_t *input,
                           uint32_t groups, uint32_t *fired, uint32_t (*wrapped)[WRAP_KINDS]);
} inner_loops;

/* Those that this processor can run, the fastest at 0; NULL past the last. */
const inner_loops *inner_loops_available(unsigned rank);

#endif
