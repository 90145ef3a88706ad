#include "encoders/optimal/trials.h"

static bool make_room(encoded_list *list, size_t synapses, pool *owner)
{
    list->room = pool_resize(owner, NULL, synapses, 2 * sizeof *list->room);
    list->entries = pool_resize(owner, NULL, synapses, sizeof *list->entries);
    return list->room && list->entries;
}

bool trials_start(list_trials *trials, palette *formats, const last_resort *resort, size_t longest,
                  pool *owner)
{
    *trials = (list_trials){.formats = formats, .resort = resort};
    const size_t synapses = longest * strand_growth(resort);
    return make_room(&trials->best, synapses, owner) && make_room(&trials->next, synapses, owner);
}

void trials_reset(list_trials *trials)
{
    trials->best.count = 0;
    trials->best.bits = trials->best.rows = UINT32_MAX;
}

uint64_t trials_keep_best(list_trials *trials, size_t entry_count)
{
    encoded_list next = {trials->next.room,
                         trials->next.entries,
                         entry_count,
                         entries_bits(trials->next.entries, entry_count),
                         0,
                         trials->next.how};
    for (size_t i = 0; i < entry_count; i++)
        next.rows += next.entries[i].rows;
    uint64_t size = trials_size(trials, next.bits), best_size = trials_size(trials, trials->best.bits);
    if (entry_count && (size < best_size || (size == best_size && next.rows < trials->best.rows))) {
        trials->next = trials->best;
        trials->best = next;
    }
    return next.bits;
}

uint64_t trials_run(list_trials *trials, synapse_list list, decomposition how)
{
    strand strands[MAX_STRANDS];
    size_t made = 0;
    trials->next.how = how;
    for (size_t i = 0, count = decompose(how, trials->resort, list, trials->next.room, strands); i < count;
         i++) {
        entry *entries = trials->next.entries + made;
        size_t added = trials->formats ? cut_with_palette(trials->formats, strands[i], entries)
                                       : cut_freely(strands[i], entries);
        if (!added)
            return UINT32_MAX;
        made += added;
    }
    return trials_keep_best(trials, made);
}
