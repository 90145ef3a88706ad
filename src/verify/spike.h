/* Following one neuron's spike through the image. */
#ifndef VERIFY_SPIKE_H
#define VERIFY_SPIKE_H

#include "verify/ledger.h"
#include "verify/list_cache.h"

/* An unpacked core, ready to receive. */
typedef struct resident_core {
    spk_core *tables;
    uint8_t roles[]; /* by compartment */
} resident_core;

/* One thread's. */
typedef struct follower {
    const verifier *check;
    resident_core *const *residents; /* by core */
    ledger books;
    list_cache lists;
} follower;

resident_core *resident_load(const spk_image *image, uint32_t index, spk_error *err);
void resident_free(resident_core *core);

/* Compares what the spike delivers with the network. Every core that it reaches must be resident. */
bool verify_spike(follower *own, const spk_core *sender, const spk_neuron *neuron, spk_error *err);

#endif
