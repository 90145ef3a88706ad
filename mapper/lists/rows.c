#include "mapper/lists/rows.h"

#include <stdlib.h>
#include <string.h>

#define NOT_WANTED SIZE_MAX

struct sparse_source {
    uint32_t neuron, count;
    size_t end; /* in `sorted`, of what has been sorted so far */
};

/* Neighbouring residents that one dense feed reaches. */
struct dense_span {
    const feed *matrix;
    uint32_t first, count;
};

static void forget(row_finder *finder)
{
    for (size_t i = 0; i < finder->sources.count; i++)
        finder->source_place[finder->sources.items[i].neuron] = 0;
    for (const row_group *at = finder->groups.items; at && at < finder->groups.items + finder->groups.count;
         at++)
        finder->group_place[finder->wires->nodes[at->population].pop->first + at->group] = 0;
    finder->sources.count = finder->groups.count = finder->spans.count = 0;
}

static bool note_group(row_finder *finder, uint32_t index, uint32_t group, float synapses)
{
    const population *pop = finder->wires->nodes[index].pop;
    uint32_t *place = &finder->group_place[pop->first + group];
    if (!*place) {
        row_group found = {index, group, address_group_size(&finder->addresses[index], pop, group), 0};
        if (!VEC_PUSH(finder->memory, &finder->groups, found))
            return false;
        *place = (uint32_t)finder->groups.count;
    }
    finder->groups.items[*place - 1].synapses += synapses;
    return true;
}

typedef struct incoming_range {
    const incoming_synapse *first, *end;
} incoming_range;

static incoming_range incoming_of(const row_finder *finder, const resident *target)
{
    const node *at = &finder->wires->nodes[target->population];
    if (!at->incoming)
        return (incoming_range){0};
    return (incoming_range){at->incoming + at->incoming_start[target->neuron],
                            at->incoming + at->incoming_start[target->neuron + 1]};
}

static bool find_sparse_sources(row_finder *finder)
{
    uint32_t *places = finder->source_place;
    for (size_t i = 0; i < finder->resident_count; i++) {
        incoming_range in = incoming_of(finder, &finder->residents[i]);
        if (in.first && !VEC_RESERVE(finder->memory, &finder->sources, (size_t)(in.end - in.first)))
            return false;
        struct sparse_source *sources = finder->sources.items;
        for (const incoming_synapse *from = in.first; from != in.end; from++) {
            if (!places[from->source]) {
                sources[finder->sources.count++] = (struct sparse_source){from->source, 0, NOT_WANTED};
                places[from->source] = (uint32_t)finder->sources.count;
            }
            sources[places[from->source] - 1].count++;
        }
    }
    uint32_t index = 0;
    for (size_t i = 0; i < finder->sources.count; i++) {
        const struct sparse_source *source = &finder->sources.items[i];
        index = wiring_population_near(finder->wires, source->neuron, index);
        const population *pop = finder->wires->nodes[index].pop;
        uint32_t group = address_group(&finder->addresses[index], pop, source->neuron - pop->first);
        if (!note_group(finder, index, group, (float)source->count))
            return false;
    }
    return true;
}

static int by_source(const void *left, const void *right)
{
    const struct dense_span *a = left, *b = right;
    if (a->matrix->synapses.from != b->matrix->synapses.from)
        return a->matrix->synapses.from < b->matrix->synapses.from ? -1 : 1;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->matrix > b->matrix) - (a->matrix < b->matrix);
}

static bool list_dense_spans(row_finder *finder)
{
    const resident *residents = finder->residents;
    for (uint32_t first = 0, end; first < finder->resident_count; first = end) {
        uint32_t index = residents[first].population;
        for (end = first + 1; end < finder->resident_count && residents[end].population == index;)
            end++;
        for (const feed *matrix = finder->wires->nodes[index].dense_in; matrix; matrix = matrix->next_in)
            if (!VEC_PUSH(finder->memory, &finder->spans, (struct dense_span){matrix, first, end - first}))
                return false;
    }
    if (finder->spans.count)
        qsort(finder->spans.items, finder->spans.count, sizeof(struct dense_span), by_source);
    return true;
}

typedef struct span_range {
    size_t first, end;
    size_t columns;
} span_range;

static span_range spans_from(const row_finder *finder, uint32_t source_population)
{
    const struct dense_span *spans = finder->spans.items;
    size_t low = 0, high = finder->spans.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (spans[middle].matrix->synapses.from < source_population)
            low = middle + 1;
        else
            high = middle;
    }
    span_range range = {low, low, 0};
    while (range.end < finder->spans.count && spans[range.end].matrix->synapses.from == source_population)
        range.columns += spans[range.end++].count;
    return range;
}

static bool find_dense_sources(row_finder *finder)
{
    if (!list_dense_spans(finder))
        return false;
    for (size_t i = 0; i < finder->spans.count;) {
        uint32_t index = finder->spans.items[i].matrix->synapses.from;
        const population *pop = finder->wires->nodes[index].pop;
        float per_source = 0;
        for (size_t end = spans_from(finder, index).end; i < end; i++) {
            const struct dense_span *span = &finder->spans.items[i];
            per_source += (float)span->count * (float)span->matrix->synapse_count /
                          (float)span->matrix->synapses.weight_count;
        }
        for (uint32_t group = 0, members; group < pop->size; group += members) {
            members = address_group_size(&finder->addresses[index], pop, group);
            if (!note_group(finder, index, group, per_source * (float)members))
                return false;
        }
    }
    return true;
}

bool rows_find(row_finder *finder, const wiring *wires, const address *addresses, const resident *residents,
               size_t count)
{
    if (!finder->source_place) {
        finder->source_place = POOL_NEW(finder->memory, uint32_t, 2 * (size_t)wires->network->neuron_count);
        if (!finder->source_place)
            return false;
        finder->group_place = finder->source_place + wires->network->neuron_count;
    }
    forget(finder);
    finder->wires = wires;
    finder->addresses = addresses;
    finder->residents = residents;
    finder->resident_count = count;
    return find_sparse_sources(finder) && find_dense_sources(finder);
}

static uint32_t member_neuron(const row_finder *finder, const row_group *of, uint32_t atom)
{
    return address_neuron(&finder->addresses[of->population], finder->wires->nodes[of->population].pop,
                          of->group + atom);
}

static struct sparse_source *sparse_member(const row_finder *finder, const row_group *of, uint32_t atom)
{
    uint32_t first = finder->wires->nodes[of->population].pop->first;
    uint32_t place = finder->source_place[first + member_neuron(finder, of, atom)];
    return place ? &finder->sources.items[place - 1] : NULL;
}

/* A counting sort by source, which keeps the residents' order. */
static bool sort_sparse_synapses(row_finder *finder, size_t samples)
{
    size_t total = 0;
    for (size_t i = 0; finder->sources.count && i < samples; i++) {
        const row_group *wanted = rows_sample(finder, samples, i);
        for (uint32_t atom = 0; atom < wanted->members; atom++) {
            struct sparse_source *source = sparse_member(finder, wanted, atom);
            if (source) {
                source->end = total;
                total += source->count;
            }
        }
    }
    if (!VEC_RESERVE(finder->memory, &finder->sorted, total))
        return false;
    for (size_t i = 0; total && i < finder->resident_count; i++) {
        incoming_range in = incoming_of(finder, &finder->residents[i]);
        uint16_t compartment = (uint16_t)finder->residents[i].compartment;
        for (const incoming_synapse *from = in.first; from != in.end; from++) {
            struct sparse_source *source = &finder->sources.items[finder->source_place[from->source] - 1];
            if (source->end != NOT_WANTED)
                finder->sorted.items[source->end++] =
                    (synapse){from->weight, compartment, from->delay, from->classic_exp};
        }
    }
    return true;
}

static size_t copy_dense_row(const row_finder *finder, const struct dense_span *span, uint32_t source,
                             synapse *list)
{
    const projection matrix = span->matrix->synapses;
    size_t row = (size_t)source * finder->wires->nodes[matrix.to].pop->size, count = 0;
    int8_t exponent = span->matrix->classic_exp;
    const resident *end = finder->residents + span->first + span->count;
    for (const resident *to = finder->residents + span->first; to < end; to++) {
        int16_t weight = matrix.weights[row + to->neuron];
        list[count] = (synapse){weight, (uint16_t)to->compartment,
                                projection_delay(&matrix, row + to->neuron), exponent};
        count += weight != 0;
    }
    return count;
}

static uint64_t synapse_key(const synapse *of)
{
    return (uint64_t)of->compartment << 32 | (uint64_t)of->delay << 24 | (uint64_t)(uint16_t)of->weight << 8 |
           (uint8_t)of->classic_exp;
}

static int by_compartment(const void *left, const void *right)
{
    uint64_t a = synapse_key(left), b = synapse_key(right);
    return (a > b) - (a < b);
}

static bool write_list(const row_finder *finder, const row_group *of, uint32_t atom, span_range spans,
                       block_set *set)
{
    const struct sparse_source *source = sparse_member(finder, of, atom);
    size_t count = source ? source->count : 0;
    synapse *list = blocks_begin_list(set, count + spans.columns);
    if (!list)
        return false;
    if (source)
        memcpy(list, finder->sorted.items + source->end - count, count * sizeof *list);
    bool ascending = true;
    for (size_t i = spans.first; i < spans.end; i++) {
        size_t more =
            copy_dense_row(finder, &finder->spans.items[i], member_neuron(finder, of, atom), list + count);
        ascending &= !count || !more || list[count - 1].compartment <= list[count].compartment;
        count += more;
    }
    if (!ascending)
        qsort(list, count, sizeof *list, by_compartment);
    blocks_end_list(set, count);
    return true;
}

/* 2 if the open block reaches only soft-reset neurons, which lie before the others on even compartments. */
static uint32_t open_block_stride(const block_set *set, uint32_t soft_end)
{
    size_t first = set->open_list ? set->list_end.items[set->open_list - 1] : 0;
    for (size_t i = first; i < set->synapses.count; i++)
        if (set->synapses.items[i].compartment >= soft_end)
            return 1;
    return 2;
}

static bool write_block(const row_finder *finder, const row_group *of, uint32_t soft_end, block_set *set)
{
    const address *known = &finder->addresses[of->population];
    span_range spans = spans_from(finder, of->population);
    uint32_t first = 0, end = of->members;
    /* Other groups exist to share their output axons, so all their members send, with or without synapses. */
    if (known->by_pixel && !spans.columns) {
        while (!sparse_member(finder, of, first))
            first++;
        while (!sparse_member(finder, of, end - 1))
            end--;
    }
    for (uint32_t atom = first; atom < end; atom++)
        if (!write_list(finder, of, atom, spans, set))
            return false;
    block_link link = {.group = finder->wires->nodes[of->population].pop->first + of->group,
                       .first_atom = (uint16_t)first,
                       .type = address_axon_type(known)};
    return !blocks_close(set, open_block_stride(set, soft_end), SPK_MAX_BASE, &link) ||
           VEC_PUSH(set->memory, &set->links, link);
}

bool rows_gather(row_finder *finder, size_t samples, block_set *set)
{
    uint32_t soft_end = 0;
    for (size_t i = 0; i < finder->resident_count; i++)
        if (finder->wires->nodes[finder->residents[i].population].pop->soft_reset)
            soft_end = finder->residents[i].compartment + 2;
    bool done = sort_sparse_synapses(finder, samples);
    for (size_t i = 0; done && i < samples; i++)
        done = write_block(finder, rows_sample(finder, samples, i), soft_end, set);
    return done && !set->memory->failed;
}
