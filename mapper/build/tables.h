/* From a core's gathered lists to its formats, synapse memory and input axons. */
#ifndef MAPPER_BUILD_TABLES_H
#define MAPPER_BUILD_TABLES_H

#include "mapper/build/design.h"

/* The ends of the design's spans count links before, and inlets after. */
bool write_tables(workspace *space, encoder_choice encoder, core_design *design, spk_error *err);

#endif
