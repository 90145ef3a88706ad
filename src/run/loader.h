/* The passes that make a machine from an image, in their order, and what they share. */
#ifndef RUN_LOADER_H
#define RUN_LOADER_H

#include "chip/decode.h"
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

/* Gives rows to all spikes, in place of the pass above, or after it to those of Poisson sources. */
bool load_direct(loader *load, bool for_all, spk_error *err);

/* Marks the cores in which something could wrap. */
bool load_watches(loader *load, spk_error *err);

/* Gives neurons their state, cores their rings and shards their mailboxes. */
bool load_state(machine *chip, spk_error *err);

/* The same for fused neurons. */
bool load_fused_state(machine *chip, spk_error *err);

/* The core that an output axon leads to. Refuses an input axon of another type. */
bool find_target(const loader *load, const spk_output_axon *axon, uint32_t *target, spk_error *err);
/* As a route's tile. */
uint8_t tile_reached(const loader *load, const spk_core *from, const spk_output_axon *axon);

static inline bool has_list(const spk_core *core, const spk_input_axon *axon, uint32_t atom)
{
    return atom < axon_atoms(axon->type) && list_word(axon, atom) + axon->length <= core->word_count;
}

/* Returns false. */
bool fail_no_list(const spk_output_axon *axon, uint32_t atom, spk_error *err);

/* Puts a unit's name in front of an error. Returns false. */
bool fail_in_unit(const spk_core *core, spk_error *err);

#endif
