/* The one place where floats become integers. */
#ifndef QUANTISE_QUANTISE_H
#define QUANTISE_QUANTISE_H

#include <synpack/network.h>
#include <synpack/read.h>

#include "quantise/record.h"

/* Rewrites specs whose arrays hold real numbers, in the network file's units, into specs that the builder
 * takes. Each population's threshold, bias and incoming weights are scaled together; decays are rounded. With
 * options->quantise, which marks a network in the chip's own units, integers that fit are kept. An infinite
 * threshold becomes the chip's highest. What changed goes to the options' notes. The new arrays live in
 * memory. Fills the record. */
bool quantise_specs(spk_population_spec *populations, size_t population_count,
                    spk_projection_spec *projections, size_t projection_count,
                    const spk_read_options *options, pool *memory, quantisation *record, spk_error *err);

/* Notes each population whose input or current could wrap, unless that was done. options may be NULL. */
bool note_wrapping_sums(spk_network *network, const spk_read_options *options, spk_error *err);

/* For a network that is quantised only on request: refuses options that say how, without that request. */
bool check_rounding_options(const spk_read_options *options, spk_error *err);

#endif
