#include "run/agenda.h"

#include <string.h>

#include "base/error.h"

static void heap_push(spike_train *heap, uint64_t key)
{
    size_t hole = heap->count++;
    for (; hole > 0 && heap->items[(hole - 1) / 2] > key; hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = key;
}

static uint64_t heap_pop(spike_train *heap)
{
    uint64_t *keys = heap->items, least = keys[0], last = keys[--heap->count];
    size_t hole = 0;
    for (size_t child = 1; child < heap->count; hole = child, child = 2 * child + 1) {
        child += child + 1 < heap->count && keys[child + 1] < keys[child];
        if (keys[child] >= last)
            break;
        keys[hole] = keys[child];
    }
    keys[hole] = last;
    return least;
}

/* Only once half is played, so that injecting step by step takes constant time and memory. */
static void drop_played(agenda *input)
{
    spike_train *queue = &input->queue;
    if (input->played * 2 <= queue->count)
        return;
    queue->count -= input->played;
    memmove(queue->items, queue->items + input->played, queue->count * sizeof *queue->items);
    input->played = 0;
}

bool agenda_add(agenda *input, const roster *list, const spk_spike *spikes, size_t count, pool *memory,
                spk_error *err)
{
    drop_played(input);
    spike_train *queue = &input->queue;
    if (!VEC_RESERVE(memory, queue, count) || !VEC_RESERVE(memory, &input->heap, count))
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = spike_key(list, spikes[i]);
        if (queue->count == 0 || key_step(queue->items[queue->count - 1]) <= spikes[i].step)
            queue->items[queue->count++] = key;
        else
            heap_push(&input->heap, key);
    }
    return true;
}

void agenda_play(agenda *input, machine *chip)
{
    while (input->played < input->queue.count && key_step(input->queue.items[input->played]) == chip->step)
        machine_inject(chip, key_id(input->queue.items[input->played++]));
    while (input->heap.count && key_step(input->heap.items[0]) == chip->step)
        machine_inject(chip, key_id(heap_pop(&input->heap)));
}
