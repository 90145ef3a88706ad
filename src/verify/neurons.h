/* The first pass: each neuron's parameters, and its home. */
#ifndef VERIFY_NEURONS_H
#define VERIFY_NEURONS_H

#include "verify/verifier.h"

/* Checks that each neuron stands once and has its parameters, and fills in `homes`. */
bool verify_neurons(verifier *check, spk_error *err);

#endif
