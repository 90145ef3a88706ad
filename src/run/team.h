/* Threads that share out the shards of step after step.
 *
 * A step may take only microseconds, so a barrier is too dear: on a busy machine each one would wait for a
 * thread to get its turn. Here the leader offers the shards and takes every one that no helper has taken.
 * The helpers are not OpenMP's, which spin for milliseconds at the end of every call.
 *
 * With an OpenMP loop in each step, data/column.json takes four times as long on two threads of a busy
 * machine. */
#ifndef RUN_TEAM_H
#define RUN_TEAM_H

#include "run/machine.h"

typedef struct team team;

/* Calls `lead` on the calling thread, with up to threads - 1 helpers standing by, and returns its result.
 * threads is at most the machine's shards. */
bool team_work(machine *chip, int threads, bool (*lead)(team *crew, void *context), void *context);

/* Whether helpers lately kept the leader waiting, so that it is better off alone. */
bool team_is_stalled(const machine *chip);

/* Runs every shard of the machine's next step. With a NULL crew, the calling thread does them all. */
void team_run_step(team *crew, machine *chip);

#endif
