/* From a core's gathered lists to its formats, synapse memory and input axons. */
#ifndef MAPPER_BUILD_TABLES_H
#define MAPPER_BUILD_TABLES_H

#include "mapper/build/design.h"

/* On entry, the `end` of each of the design's spans counts the workspace's links. On return it counts
 * inlets. */
bool write_tables(workspace *space, encoder_choice encoder, core_design *design, spk_error *err);

#endif
