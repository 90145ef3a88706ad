/* A spike of a dense projection is a message to each of many cores, and each message costs as much as a
 * hundred of its weights. Fusing joins such messages into one row of weights over those cores' lanes. It pays
 * where a machine runs many samples. */
#ifndef RUN_FUSE_H
#define RUN_FUSE_H

#include "run/machine.h"

/* For a machine of one shard, before it runs or is forked. No result changes. */
bool machine_fuse(machine *chip, spk_error *err);

#endif
