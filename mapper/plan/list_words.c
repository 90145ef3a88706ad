#include "mapper/plan/list_words.h"

#include <math.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/plan/seating.h"

/* A sample of this size is off by well under one percent. Large networks afford a larger one, and need it
 * for the rare long lists that pad whole groups. */
enum { LEAST_SYNAPSES = 30000, SAMPLED_SHARE = 64, LEAST_PROBES = 8 };

/* A core whose lists are sampled. */
typedef struct probe {
    pool memory;
    uint32_t core;
    VEC(list_sample) samples;
} probe;

typedef struct sampling {
    const plan *of;
    probe *probes;
    double synapses_each;
} sampling;

static bool take_samples(const wiring *wires, workspace *space, const packed_lists *packed, probe *into)
{
    const block_set *set = &space->blocks;
    uint32_t index = 0;
    for (const block_link *link = set->links.items; link < set->links.items + set->links.count; link++) {
        synapse_list list = blocks_list(set, &set->blocks.items[link->block], 0);
        index = wiring_population_near(wires, link->group, index);
        list_outline outline = {0};
        for (const synapse *at = list.synapses; at < list.synapses + list.count; at++)
            outline_add(&outline, (uint16_t)(at->compartment / list.stride), at->weight, at->delay);
        uint32_t bits = plain_bits(&outline, (uint32_t)lround(wires->nodes[index].row_bits));
        uint32_t words = packed_list_words(packed, space->first_list.items[link->block]);
        if (!VEC_PUSH(&into->memory, &into->samples, (list_sample){bits, words}))
            return false;
    }
    return true;
}

static bool run_probe(void *context, size_t index, int worker, spk_error *err)
{
    const sampling *work = context;
    const wiring *wires = work->of->shared->wires;
    workspace *space = &work->of->shared->spaces[worker];
    probe *own = &work->probes[index];
    seat_core(work->of, &work->of->cores.items[own->core], &space->seats);
    double synapses = 0;
    for (const resident *at = space->seats.residents;
         at < space->seats.residents + space->seats.resident_count; at++)
        synapses += (double)node_fan_in(&wires->nodes[at->population], at->neuron);
    blocks_clear(&space->blocks);
    if (!sample_rows(&space->rows, wires, 1 + (uint32_t)(synapses / work->synapses_each),
                     space->seats.residents, space->seats.resident_count, &space->blocks))
        return fail_memory(err);
    if (!space->blocks.blocks.count)
        return true;
    /* Lists that need too many formats give no samples; building will tell. */
    packed_lists packed;
    spk_error why;
    bool sound = workspace_encode(space, wires->encoder, UINT32_MAX, &own->memory, &packed, &why)
                     ? take_samples(wires, space, &packed, own)
                     : why.status == SPK_NO_FIT;
    return sound || fail_memory(err);
}

/* A counting sort by class. The first sample is an empty list, which serves if there are no others. */
static bool sort_samples(word_table *table, const probe *probes, size_t count, pool *owner)
{
    uint32_t total = 1;
    for (const probe *from = probes; from < probes + count; from++)
        for (size_t i = 0; i < from->samples.count; i++)
            table->classes[size_class(from->samples.items[i].plain_bits)].count++;
    for (struct sample_range *alike = table->classes; alike < table->classes + SIZE_CLASSES; alike++)
        alike->first = total += alike->count;
    list_sample *sorted = POOL_NEW(owner, list_sample, total);
    if (!sorted)
        return false;
    sorted[0].words = 1;
    for (const probe *from = probes; from < probes + count; from++)
        for (size_t i = 0; i < from->samples.count; i++) {
            list_sample sample = from->samples.items[i];
            struct sample_range *alike = &table->classes[size_class(sample.plain_bits)];
            sorted[--alike->first] = sample;
            alike->extra_bits += (64 * (float)sample.words - (float)sample.plain_bits) / (float)alike->count;
        }
    table->samples = sorted;
    return true;
}

static void fill_empty_classes(word_table *table)
{
    struct sample_range *classes = table->classes, below = {.count = 1};
    for (int first = 0, end; first < SIZE_CLASSES; first = end + 1) {
        for (end = first; end < SIZE_CLASSES && !classes[end].count;)
            end++;
        for (int i = first; i < end; i++)
            classes[i] = end < SIZE_CLASSES && (!first || end - i <= i - first) ? classes[end] : below;
        below = classes[MIN(end, SIZE_CLASSES - 1)];
    }
}

bool word_table_fill(plan *of, spk_error *err)
{
    const wiring *wires = of->shared->wires;
    pool scratch = {0};
    VEC(uint32_t) cores = {0};
    for (uint32_t core = 0; core < of->cores.count; core++)
        if (core_has_rows(of, &of->cores.items[core]) && !VEC_PUSH(&scratch, &cores, core))
            break;
    double synapses = 0;
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++)
        synapses += (double)(at->dense_synapses + at->sparse_synapses);
    size_t count = MIN(cores.count, LEAST_PROBES + cores.count / SAMPLED_SHARE);
    sampling work = {of, POOL_NEW(&scratch, probe, count),
                     MAX(LEAST_SYNAPSES, synapses / SAMPLED_SHARE) / (double)MAX(count, 1)};
    for (size_t i = 0; work.probes && i < count; i++)
        work.probes[i].core = cores.items[(2 * i + 1) * cores.count / (2 * count)];
    word_table *table = of->words = POOL_NEW(&of->memory, word_table, 1);
    bool filled = ((table && !scratch.failed) || fail_memory(err)) &&
                  job_for_each(of->shared->job, "count", count, run_probe, &work, err) &&
                  (sort_samples(table, work.probes, count, &of->memory) || fail_memory(err));
    if (filled)
        fill_empty_classes(table);
    for (size_t i = 0; work.probes && i < count; i++)
        pool_free(&work.probes[i].memory);
    pool_free(&scratch);
    return filled;
}
