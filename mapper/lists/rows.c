#include "mapper/lists/rows.h"

#include <stdlib.h>
#include <string.h>

struct row_source {
    uint32_t neuron;
    uint32_t count; /* its sparse synapses */
    uint32_t end;   /* in `sorted`, of what has been sorted so far */
    bool done;      /* its list is written, or it is not in the sample */
};

/* Neighbouring residents that one dense feed reaches. */
struct dense_span {
    const feed *matrix;
    uint32_t first, count;
};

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

/* Finds the source, or adds it. The caller has made room in `sources`. */
static struct row_source *note_source(row_finder *finder, uint32_t neuron)
{
    uint32_t *place = &finder->source_place[neuron];
    if (!*place) {
        finder->sources.items[finder->sources.count++] = (struct row_source){.neuron = neuron};
        *place = (uint32_t)finder->sources.count;
    }
    return &finder->sources.items[*place - 1];
}

static bool find_sparse_sources(row_finder *finder)
{
    for (size_t i = 0; i < finder->resident_count; i++) {
        incoming_range in = incoming_of(finder, &finder->residents[i]);
        if (in.first && !VEC_RESERVE(finder->memory, &finder->sources, (size_t)(in.end - in.first)))
            return false;
        for (const incoming_synapse *from = in.first; from != in.end; from++)
            note_source(finder, from->source)->count++;
    }
    return true;
}

static int by_source(const void *left, const void *right)
{
    const struct dense_span *a = left, *b = right;
    if (a->matrix->synapses.from != b->matrix->synapses.from)
        return COMPARE(a->matrix->synapses.from, b->matrix->synapses.from);
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->matrix, b->matrix);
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

/* The dense spans that one population feeds, and their residents in all. */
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
        if (!VEC_RESERVE(finder->memory, &finder->sources, pop->size))
            return false;
        for (uint32_t neuron = 0; neuron < pop->size; neuron++)
            note_source(finder, pop->first + neuron);
        i = spans_from(finder, index).end;
    }
    return true;
}

/* A counting sort by source, which keeps the residents' order. Sources that are done are left out. */
static bool sort_sparse_synapses(row_finder *finder)
{
    size_t total = 0;
    struct row_source *sources = finder->sources.items;
    for (size_t i = 0; i < finder->sources.count; i++) {
        sources[i].end = (uint32_t)total;
        total += sources[i].done ? 0 : sources[i].count;
    }
    if (total > UINT32_MAX || !VEC_RESERVE(finder->memory, &finder->sorted, total))
        return false;
    for (size_t i = 0; total && i < finder->resident_count; i++) {
        incoming_range in = incoming_of(finder, &finder->residents[i]);
        uint16_t compartment = (uint16_t)finder->residents[i].compartment;
        for (const incoming_synapse *from = in.first; from != in.end; from++) {
            struct row_source *source = &sources[finder->source_place[from->source] - 1];
            if (!source->done)
                finder->sorted.items[source->end++] =
                    (synapse){from->weight, compartment, from->delay, from->classic_exp};
        }
    }
    return true;
}

static bool find_sources(row_finder *finder, const wiring *wires, const resident *residents, size_t count)
{
    if (!finder->source_place)
        finder->source_place = POOL_NEW(finder->memory, uint32_t, wires->network->neuron_count);
    for (size_t i = 0; finder->source_place && i < finder->sources.count; i++)
        finder->source_place[finder->sources.items[i].neuron] = 0;
    finder->sources.count = finder->spans.count = 0;
    finder->wires = wires;
    finder->residents = residents;
    finder->resident_count = count;
    return finder->source_place && find_sparse_sources(finder) && find_dense_sources(finder);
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
    return COMPARE(synapse_key(left), synapse_key(right));
}

static struct row_source *source_of(const row_finder *finder, uint32_t neuron)
{
    uint32_t place = finder->source_place[neuron];
    return place ? &finder->sources.items[place - 1] : NULL;
}

/* `near` is likely the neuron's population. */
static bool write_list(const row_finder *finder, uint32_t neuron, uint32_t near, block_set *set)
{
    struct row_source *source = source_of(finder, neuron);
    uint32_t index = finder->spans.count ? wiring_population_near(finder->wires, neuron, near) : near;
    span_range spans = spans_from(finder, index);
    size_t count = source ? source->count : 0;
    synapse *list = blocks_begin_list(set, count + spans.columns);
    if (!list)
        return false;
    if (source) {
        memcpy(list, finder->sorted.items + source->end - count, count * sizeof *list);
        source->done = true;
    }
    bool ascending = true;
    for (size_t i = spans.first; i < spans.end; i++) {
        size_t more = copy_dense_row(finder, &finder->spans.items[i],
                                     neuron - finder->wires->nodes[index].pop->first, list + count);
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

/* For the group of this neuron, which is of population `index`. */
static bool write_block(const row_finder *finder, const address_book *book, uint32_t index, uint32_t neuron,
                        uint32_t soft_end, block_set *set)
{
    const wiring *wires = finder->wires;
    address group = book ? address_of(book, wires, index, neuron - wires->nodes[index].pop->first)
                         : (address){neuron, 0, 1, SPK_DISCRETE};
    uint32_t first = 0, end = group.members;
    /* A pixel's channels before the first and after the last with synapses here are left out. Any other group
     * shares its output axons, so all its members send, and each needs a list. */
    if (book && book->pixel_atoms[index]) {
        while (!source_of(finder, address_member(book, wires, index, group, first)))
            first++;
        while (!source_of(finder, address_member(book, wires, index, group, end - 1)))
            end--;
    }
    for (uint32_t atom = first; atom < end; atom++)
        if (!write_list(finder, book ? address_member(book, wires, index, group, atom) : neuron, index, set))
            return false;
    block_link link = {.group = group.group, .first_atom = (uint16_t)first, .type = group.type};
    return !blocks_close(set, open_block_stride(set, soft_end), book ? SPK_MAX_BASE : 0, &link) ||
           VEC_PUSH(set->memory, &set->links, link);
}

/* Without a book, each source gets a block of its own. Its base is 0, to price the list as one of a group. */
static bool write_blocks(row_finder *finder, const address_book *book, block_set *set)
{
    uint32_t soft_end = 0, index = 0;
    for (size_t i = 0; i < finder->resident_count; i++)
        if (finder->wires->nodes[finder->residents[i].population].pop->soft_reset)
            soft_end = finder->residents[i].compartment + 2;
    bool written = sort_sparse_synapses(finder);
    for (size_t i = 0; written && i < finder->sources.count; i++) {
        const struct row_source *source = &finder->sources.items[i];
        if (source->done)
            continue;
        index = wiring_population_near(finder->wires, source->neuron, index);
        written = write_block(finder, book, index, source->neuron, soft_end, set);
    }
    return written && !set->memory->failed;
}

bool gather_rows(row_finder *finder, const wiring *wires, const address_book *book, const resident *residents,
                 size_t count, block_set *set)
{
    return find_sources(finder, wires, residents, count) && write_blocks(finder, book, set);
}

bool sample_rows(row_finder *finder, const wiring *wires, uint32_t step, const resident *residents,
                 size_t count, block_set *set)
{
    if (!find_sources(finder, wires, residents, count))
        return false;
    for (size_t i = 0; i < finder->sources.count; i++)
        finder->sources.items[i].done = i % step;
    return write_blocks(finder, NULL, set);
}
