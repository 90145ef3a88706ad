/* Injected spikes that wait for their step. Those that come in the order of steps, as a file's do, queue up;
 * the others go into a heap. So no order or size of calls makes injecting slow. One of zeros is empty. */
#ifndef RUN_AGENDA_H
#define RUN_AGENDA_H

#include "run/machine.h"
#include "spikes/train.h"

typedef struct agenda {
    spike_train queue, heap;
    size_t played; /* of the queue */
} agenda;

/* Takes checked spikes. A failure adds none. */
bool agenda_add(agenda *input, const roster *list, const spk_spike *spikes, size_t count, pool *memory,
                spk_error *err);

/* Injects the spikes of the machine's next step. */
void agenda_play(agenda *input, machine *chip);

static inline void agenda_clear(agenda *input)
{
    input->queue.count = input->heap.count = input->played = 0;
}

#endif
