#include "encoders/optimal/trials.h"

static bool attempt_start(attempt *a, size_t synapses, pool *owner)
{
    a->room = pool_resize(owner, NULL, synapses, 2 * sizeof *a->room);
    a->entries = pool_resize(owner, NULL, synapses, sizeof *a->entries);
    return a->room && a->entries;
}

bool search_start(search *s, palette *formats, const last_resort *resort, size_t longest, pool *owner)
{
    *s = (search){.formats = formats, .resort = resort};
    const size_t synapses = longest * strand_growth(resort);
    return attempt_start(&s->best, synapses, owner) && attempt_start(&s->next, synapses, owner);
}

void search_forget(search *s)
{
    s->best.count = 0;
    s->best.bits = s->best.rows = UINT32_MAX;
}

uint64_t search_judge(search *s, size_t entry_count)
{
    attempt next = {s->next.room, s->next.entries, entry_count, entries_bits(s->next.entries, entry_count), 0,
                    s->next.plan};
    for (size_t i = 0; i < entry_count; i++)
        next.rows += next.entries[i].rows;
    uint64_t size = search_size(s, next.bits), best_size = search_size(s, s->best.bits);
    if (entry_count && (size < best_size || (size == best_size && next.rows < s->best.rows))) {
        s->next = s->best;
        s->best = next;
    }
    return next.bits;
}

uint64_t search_try(search *s, synapse_list list, plan how)
{
    strand strands[MAX_STRANDS];
    size_t made = 0;
    s->next.plan = how;
    for (size_t i = 0, count = plan_deal(how, s->resort, list, s->next.room, strands); i < count; i++) {
        entry *entries = s->next.entries + made;
        size_t added =
            s->formats ? cut_with_palette(s->formats, strands[i], entries) : cut_freely(strands[i], entries);
        if (!added)
            return UINT32_MAX;
        made += added;
    }
    return search_judge(s, made);
}
