#include "mapper/plan/fanout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/plan/list_words.h"

enum { PLACE_BITS = 32 - CORE_BITS, PLACES = 1 << PLACE_BITS };
/* Lists of a dense feed with more values than this are taken to differ, and their weights are not read. */
enum { MOST_VARIETY_BITS = 40 };

enum { FAR = 6 }; /* sources ahead, for prefetching */

/* A run of neurons on one core, of a population that has dense feeds. */
typedef struct holding {
    uint32_t first, count; /* in its population's range of `held` */
} holding;

typedef VEC(holding) holding_list;

/* What one source sends to one core. */
typedef struct bundle {
    list_outline outline;
    uint32_t key;
} bundle;

typedef struct scratch {
    pool memory;
    bundle *bundles;    /* by core */
    uint32_t *lists_on; /* by core: those of the whole sender */
    uint32_t *reached, reached_count;
    VEC(row_list) lists;
    char own_cache_line[64];
} scratch;

typedef struct tracing {
    fanout *made;
    const plan *of;
    pool memory;
    uint32_t *home, *held;  /* by neuron across populations: its core and its place there; neurons by core */
    holding_list *holdings; /* by population */
    scratch *scratches;     /* by worker */
} tracing;

static bool note_target(tracing *work, uint32_t index, uint32_t neuron, uint32_t home)
{
    const node *at = plan_node(work->of, index);
    work->home[neuron] = home;
    if (!at->dense_in)
        return true;
    holding_list *own = &work->holdings[index];
    holding *last = own->count ? &own->items[own->count - 1] : NULL;
    uint32_t *held = work->held + at->pop->first, next = last ? last->first + last->count : 0;
    held[next] = neuron - at->pop->first;
    if (!last || (work->home[at->pop->first + held[last->first]] ^ home) >> PLACE_BITS)
        return VEC_PUSH(&work->memory, own, (holding){next, 1});
    last->count++;
    return true;
}

static bool note_source(fanout *made, const population *pop, uint32_t neuron)
{
    return VEC_PUSH(
        &made->memory, &made->sources,
        (row_source){.neuron = neuron, .members = 1, .rate = neuron_rate(pop, neuron - pop->first)});
}

static bool note_neuron(tracing *work, uint32_t index, uint32_t neuron, uint32_t *home)
{
    const node *at = plan_node(work->of, index);
    return neuron == NONE || ((!node_has_rows(at) || note_target(work, index, neuron, (*home)++)) &&
                              (!node_feeds_rows(at) || note_source(work->made, at->pop, neuron)));
}

static bool close_sender(fanout *made, uint32_t core, size_t first)
{
    sender from = {core, (uint32_t)first, (uint32_t)(made->sources.count - first), 0, UINT32_MAX};
    return !from.count || VEC_PUSH(&made->memory, &made->senders, from);
}

static bool list_core(tracing *work, uint32_t core_index)
{
    const plan *of = work->of;
    const core_plan *core = &of->cores.items[core_index];
    size_t first = work->made->sources.count;
    uint32_t home = core_index << PLACE_BITS, index = 0;
    bool listed = true;
    for (uint32_t i = 0; listed && i < core->loose_count; i++) {
        uint32_t neuron = of->loose[core->first_loose + i];
        listed = note_neuron(work, index = wiring_population_near(of->shared->wires, neuron, index), neuron,
                             &home);
    }
    FOR_EACH_PIECE (item, of, core) {
        const node *at = plan_node(of, item->box.population);
        for (uint32_t i = 0;
             listed && (node_has_rows(at) || node_feeds_rows(at)) && i < box_neurons(&item->box); i++)
            listed = note_neuron(work, item->box.population, box_neuron(of, &item->box, i), &home);
    }
    return listed && close_sender(work->made, core_index, first);
}

static bool list_host(fanout *made, const node *at)
{
    uint32_t channels = at->pop->channels;
    for (uint32_t first = 0; first < at->pop->size; first += POP32_ATOMS) {
        size_t before = made->sources.count;
        for (uint32_t i = first; i < MIN(at->pop->size, first + POP32_ATOMS); i++)
            if (!note_source(made, at->pop, at->pop->first + node_neuron(at, i / channels, i % channels)))
                return false;
        if (!close_sender(made, NONE, before))
            return false;
    }
    return true;
}

static inline bundle *bundle_for(scratch *own, uint32_t home)
{
    bundle *to = &own->bundles[home >> PLACE_BITS];
    own->reached[own->reached_count] = home >> PLACE_BITS;
    own->reached_count += !to->outline.count;
    return to;
}

static inline void add_synapse(scratch *own, const projection *proj, size_t index, uint32_t home)
{
    int16_t weight = proj->weights[index];
    if (!weight)
        return;
    bundle *to = bundle_for(own, home);
    uint8_t delay = projection_delay(proj, index);
    outline_add(&to->outline, home % PLACES, weight, delay);
    to->key += (uint32_t)hash_mix(0, (uint64_t)(uint16_t)weight << 40 | (uint64_t)delay << 32 | home);
}

static void add_dense_row(const tracing *work, scratch *own, const feed *matrix, uint32_t source)
{
    const projection *proj = &matrix->synapses;
    const population *to = plan_node(work->of, proj->to)->pop;
    const holding_list *holdings = &work->holdings[proj->to];
    const uint32_t *home = work->home + to->first;
    double density = (double)matrix->synapse_count / proj->weight_count;
    for (const holding *some = holdings->items; some < holdings->items + holdings->count; some++) {
        const uint32_t *neurons = work->held + to->first + some->first;
        uint32_t expected = (uint32_t)(some->count * density + 0.5);
        if (expected <= SHORT_LIST || some->count * matrix->variety_bits <= MOST_VARIETY_BITS) {
            for (uint32_t i = 0; i < some->count; i++)
                add_synapse(own, proj, (size_t)source * to->size + neurons[i], home[neurons[i]]);
            continue;
        }
        bundle *all = bundle_for(own, home[neurons[0]]);
        outline_place(&all->outline, home[neurons[0]] % PLACES);
        all->outline.count += expected;
        outline_place(&all->outline, home[neurons[some->count - 1]] % PLACES);
        all->key += (uint32_t)hash_mix(proj->from, (uint64_t)source << 32 | home[neurons[0]]);
    }
}

static row_list close_bundle(const tracing *work, const bundle *of, uint32_t core, uint32_t bits)
{
    const list_outline *list = &of->outline;
    uint32_t key = of->key;
    if (list->count == 1) {
        uint32_t base = MIN(list->lowest, SPK_MAX_BASE),
                 value = list->magnitudes << 8 | list->delays << 2 | list->signs;
        key = (uint32_t)hash_mix(0, (uint64_t)value << 32 | (list->lowest - base)) << 8 | base;
    }
    uint32_t words = list_words_of(work->of->words, bits, key);
    return (row_list){core, MIN(words, (1 << WORDS_BITS) - 1), list->count == 1, key};
}

/* Sources are alike if their longest lists are, and they reach about as many cores, and the same rare ones.
 * Each sender breaks ties its own way, or all would favour the same cores. */
static uint64_t likeness_of(const scratch *own, size_t sender_index, uint32_t index, const row_source *source)
{
    enum { TIES = 1 << (CORE_BITS / 2) };
    uint32_t first = (1 << CORE_BITS) - 1, second = first;
    for (const row_list *list = source->lists; list < source->lists + source->list_count; list++) {
        uint32_t rank =
            MIN(own->lists_on[list->core], TIES - 1) * TIES + (list->core - (uint32_t)sender_index) % TIES;
        second = MIN(second, MAX(first, rank));
        first = MIN(first, rank);
    }
    uint64_t kind =
        (uint64_t)(index % 1024) << 13 | source->longest << 5 | (31 - bit_width(source->list_count));
    return (kind << CORE_BITS | first) << CORE_BITS | second;
}

static bool trace_source(const tracing *work, scratch *own, uint32_t index, row_source *source)
{
    const node *at = plan_node(work->of, index);
    uint32_t neuron = source->neuron - at->pop->first, weight_bits = (uint32_t)lround(at->row_bits);
    own->reached_count = 0;
    for (const feed *graph = at->sparse_out; graph; graph = graph->next_out) {
        const projection proj = graph->synapses;
        const uint32_t *home = work->home + plan_node(work->of, proj.to)->pop->first;
        for (uint32_t i = proj.row_start[neuron]; i < proj.row_start[neuron + 1]; i++)
            add_synapse(own, &proj, i, home[proj.post[i]]);
    }
    for (const feed *matrix = at->dense_out; matrix; matrix = matrix->next_out)
        add_dense_row(work, own, matrix, neuron);
    if (!VEC_RESERVE(&own->memory, &own->lists, own->reached_count))
        return false;
    row_list *lists = own->lists.items + own->lists.count;
    uint32_t longest = 0;
    for (uint32_t i = 0; i < own->reached_count; i++) {
        uint32_t bits = plain_bits(&own->bundles[own->reached[i]].outline, weight_bits);
        lists[i] = close_bundle(work, &own->bundles[own->reached[i]], own->reached[i], bits);
        longest = MAX(longest, list_words_to_expect(work->of->words, bits));
        own->bundles[own->reached[i]] = (bundle){0};
        own->lists_on[own->reached[i]]++;
    }
    own->lists.count += source->list_count = own->reached_count;
    source->longest = (uint8_t)MIN(longest, UINT8_MAX);
    return true;
}

static int by_likeness(const void *left, const void *right)
{
    const row_source *a = left, *b = right;
    return a->likeness != b->likeness ? COMPARE(a->likeness, b->likeness) : COMPARE(a->neuron, b->neuron);
}

/* Sources whose groups are fixed or that reach nothing go last, with those of one group together. */
static void order_sources(const plan *of, sender *from, row_source *sources)
{
    const uint64_t fixed = (uint64_t)1 << 63;
    const address_book book = {.pixel_atoms = of->pixel_atoms};
    uint32_t index = 0;
    for (row_source *source = sources; source < sources + from->count; source++) {
        index = wiring_population_near(of->shared->wires, source->neuron, index);
        if (of->pixel_atoms[index]) {
            address group = address_of(&book, of->shared->wires, index,
                                       source->neuron - plan_node(of, index)->pop->first);
            source->likeness = fixed | group.group;
            source->type = of->pixel_atoms[index] > 1 ? group.type : SPK_DISCRETE;
        } else if (!source->list_count) {
            source->likeness = fixed | source->neuron;
        }
        from->free_count += source->likeness < fixed;
    }
    qsort(sources, from->count, sizeof *sources, by_likeness);
    for (uint32_t i = from->count; i-- > from->free_count + 1;)
        if (sources[i - 1].likeness == sources[i].likeness)
            sources[i - 1].members += sources[i].members;
}

/* After clustering, the sources of one core are scattered over the projection's rows, so their reads would
 * miss the cache. */
PREFETCHER void look_ahead(const node *at, const row_source *next)
{
    enum { NEAR = FAR / 2, PER_CACHE_LINE = 16 };
    uint32_t far = next[FAR].neuron - at->pop->first, near = next[NEAR].neuron - at->pop->first;
    if (!at->sparse_out || far >= at->pop->size || near >= at->pop->size)
        return;
    const projection *rows = &at->sparse_out->synapses;
    uint32_t first = rows->row_start[near];
    __builtin_prefetch(rows->row_start + far);
    __builtin_prefetch(rows->weights + first);
    __builtin_prefetch(rows->post + first);
    __builtin_prefetch(rows->post + MIN(first + PER_CACHE_LINE, rows->row_start[near + 1]));
}

static bool trace_sender(void *context, size_t index, int worker, spk_error *err)
{
    const tracing *work = context;
    scratch *own = &work->scratches[worker];
    sender *from = &work->made->senders.items[index];
    row_source *sources = work->made->sources.items + from->first;
    if (!own->bundles) {
        own->bundles = POOL_NEW(&own->memory, bundle, work->of->cores.count);
        own->lists_on = POOL_NEW(&own->memory, uint32_t, work->of->cores.count);
        own->reached = POOL_NEW(&own->memory, uint32_t, work->of->cores.count + 1);
    }
    own->lists.count = 0;
    for (uint32_t i = 0, near = 0; i < from->count && !own->memory.failed; i++) {
        near = wiring_population_near(work->of->shared->wires, sources[i].neuron, near);
        if (i + FAR < from->count)
            look_ahead(plan_node(work->of, near), sources + i);
        trace_source(work, own, near, &sources[i]);
    }
    row_list *lists = pool_resize(&own->memory, NULL, own->lists.count, sizeof *lists);
    if (own->memory.failed)
        return fail_memory(err);
    memcpy(lists, own->lists.items, own->lists.count * sizeof *lists);
    for (uint32_t i = 0, near = 0; i < from->count; lists += sources[i++].list_count) {
        near = wiring_population_near(work->of->shared->wires, sources[i].neuron, near);
        sources[i].lists = lists;
        sources[i].likeness = likeness_of(own, index, near, &sources[i]);
    }
    for (size_t i = 0; i < own->lists.count; i++)
        own->lists_on[own->lists.items[i].core] = 0;
    order_sources(work->of, from, sources);
    for (uint32_t i = 0; i < from->count; i++)
        work->made->source_place[sources[i].neuron] = from->first + i;
    return true;
}

static bool list_senders(tracing *work)
{
    const wiring *wires = work->of->shared->wires;
    work->home = POOL_NEW(&work->memory, uint32_t, wires->network->neuron_count);
    work->held = POOL_NEW(&work->memory, uint32_t, wires->network->neuron_count);
    work->holdings = POOL_NEW(&work->memory, holding_list, wires->node_count);
    work->scratches = POOL_NEW(&work->memory, scratch, (size_t)work->of->shared->space_count);
    work->made->source_place = POOL_NEW(&work->made->memory, uint32_t, wires->network->neuron_count);
    bool listed = !work->memory.failed && work->made->source_place;
    for (uint32_t core = 0; listed && core < work->of->cores.count; core++)
        listed = list_core(work, core);
    for (const node *at = wires->nodes; listed && at < wires->nodes + wires->node_count; at++)
        listed = !at->pop->host || !node_feeds_rows(at) || list_host(work->made, at);
    return listed;
}

bool fanout_build(fanout *made, const plan *of, spk_error *err)
{
    *made = (fanout){0};
    if (of->cores.count > 1 << CORE_BITS)
        return fail_as(err, SPK_NO_FIT, "needs more than the limit of %d cores", 1 << CORE_BITS);
    tracing work = {.made = made, .of = of};
    bool built = (list_senders(&work) || fail_memory(err)) &&
                 job_for_each(of->shared->job, "count", made->senders.count, trace_sender, &work, err);
    for (int i = 0; work.scratches && i < of->shared->space_count; i++)
        pool_adopt(&made->memory, &work.scratches[i].memory);
    pool_free(&work.memory);
    return built;
}
