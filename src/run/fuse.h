/* For a run that is repeated often. A spike's messages and their lists become plain additions at fixed places
 * of the rings, which take far fewer branches and may share their weights. */
#ifndef RUN_FUSE_H
#define RUN_FUSE_H

#include "run/machine.h"

/* Fuses neurons until that has taken about `most_bytes`; the others keep sending messages. The machine has
 * one shard, and is at rest. */
bool machine_fuse(machine *chip, size_t most_bytes, spk_error *err);

#endif
