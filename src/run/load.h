/* The passes that make a machine from an image, in their order. */
#ifndef RUN_LOAD_H
#define RUN_LOAD_H

#include "run/machine.h"

typedef struct loader {
    machine *chip;
    const spk_image *image;
    const spk_job *job;
    spk_core **cores;   /* by unit */
    uint8_t *pair_bits; /* by unit: 1 if a lane is two compartments, or else 0 */
    pool scratch;
} loader;

/* Deals the units out to shards, and gives each neuron its slot, parameters and sender. */
bool load_neurons(loader *load, spk_error *err);

/* Makes the routes, and decodes the lists that they lead to. */
bool load_wiring(loader *load, spk_error *err);

/* Marks the cores in which something could wrap. */
bool load_watches(loader *load, spk_error *err);

/* Gives neurons their state, cores their rings and shards their mailboxes. */
bool load_state(machine *chip, spk_error *err);

/* The part of that for fused neurons. */
bool load_fused_state(machine *chip, spk_error *err);

/* Puts a unit's name in front of an error. Returns false. */
bool fail_in_unit(const spk_core *core, spk_error *err);

#endif
