/* Bin packing in all of a core's dimensions, with pieces that can be cut. The calls empty the list that they
 * are given, which belongs to the plan's pool, and note there if memory runs out. */
#ifndef MAPPER_PLAN_PACK_H
#define MAPPER_PLAN_PACK_H

#include "mapper/plan/plan.h"

/* Puts the start of a run on the last core or, if that is `closed` or full, on a new one. Leaves the rest. */
void pack_run_start(plan *into, piece *run, bool closed);

/* Best fit, largest first, with new cores as needed. Cuts only what no core could hold. */
void pack_whole(plan *into, piece_list *pieces);

/* Cuts the pieces to fill the gaps of the cores that there are, and packs the rest whole. */
void pack_into_gaps(plan *into, piece_list *pieces);

/* Empties the cores that are cheapest to cut up, until `target` are left, and packs their pieces anew.
 * Returns whether runs were among them, since their senders then need more slots. */
bool pack_dissolve(plan *of, uint32_t target);

/* Takes from each core what is over its limits, and packs that elsewhere. */
void pack_relieve(plan *of);

#endif
