/* synpack: compresses a spiking network's synapses and maps it onto Loihi-style cores.
 *
 * Unless a call says otherwise:
 *   - It fails by returning NULL or false and, if err is not NULL, says why there. Nothing leaks.
 *   - It keeps no pointer to its arguments. What it returns is the caller's, to pass to the matching _free,
 *     which accepts NULL.
 *   - Threads may share an object that calls take as const.
 * The library never prints or exits, and has no mutable global state. */
#ifndef SYNPACK_SYNPACK_H
#define SYNPACK_SYNPACK_H

#include <synpack/base.h>
#include <synpack/chip.h>
#include <synpack/encode.h>
#include <synpack/eval.h>
#include <synpack/export.h>
#include <synpack/image.h>
#include <synpack/inspect.h>
#include <synpack/map.h>
#include <synpack/model.h>
#include <synpack/network.h>
#include <synpack/read.h>
#include <synpack/run.h>
#include <synpack/table.h>
#include <synpack/timing.h>
#include <synpack/trade.h>

#endif
