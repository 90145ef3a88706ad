/* The second pass: fires every neuron. Senders go in batches whose targets fit in memory together, so an
 * image of any size is never unpacked whole. */
#ifndef VERIFY_SYNAPSES_H
#define VERIFY_SYNAPSES_H

#include "verify/verifier.h"

bool verify_synapses(const verifier *check, spk_error *err);

#endif
