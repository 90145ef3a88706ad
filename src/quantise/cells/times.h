/* Times in ms as numbers of steps. */
#ifndef QUANTISE_CELLS_TIMES_H
#define QUANTISE_CELLS_TIMES_H

#include "quantise/cells/spread.h"
#include "quantise/scale_group.h"

/* A half goes up, also where decimals in binary fall just short of it. */
static inline double nearest_steps(double ms, double dt_ms)
{
    return floor(ms / dt_ms + 0.5 + NEGLIGIBLE_ERROR);
}

/* The message is to follow the time. Returns false. */
bool fail_too_many_steps(double ms, double dt_ms, int most, spk_error *err);

/* Turns a projection's delays into the chip's, and says what became of them. A failure names the projection.
 */
bool round_delays(const scale_group *group, const group_input *input, double dt_ms, change_text *told);

#endif
