#include "mapper/build/route.h"

#include <string.h>

#include "base/error.h"
#include "mapper/plan/seating.h"

struct route {
    uint32_t core;
    uint16_t axon, first_atom, last_atom;
};

/* A counting sort: without `routes`, counts the inlets of each group; with it, files them from the end. */
static void file_inlets(routing *table, const design_library *library, uint32_t core_index)
{
    const core_plan *core = &table->of->cores.items[core_index];
    const core_design *design = &library->designs.items[core->design];
    seating *seats = &table->of->shared->spaces->seats;
    if (design->spans.count)
        seat_boxes(table->of, core, seats);
    size_t next = 0;
    for (size_t span = 0; span <= design->spans.count; span++) {
        bool rows = span == design->spans.count;
        uint32_t shift = rows ? 0 : span_shift(table->of, design, &design->spans.items[span], seats->boxes);
        for (size_t end = rows ? design->inlets.count : design->spans.items[span].end; next < end; next++) {
            const inlet *in = &design->inlets.items[next];
            uint32_t *start = &table->start[in->group + shift];
            if (table->routes)
                table->routes[--*start] = (struct route){core_index, in->axon, in->first_atom, in->last_atom};
            else
                ++*start;
        }
    }
}

bool routing_build(routing *made, const plan *of, const address_book *book, const design_library *library,
                   spk_error *err)
{
    uint32_t neurons = of->shared->wires->network->neuron_count;
    *made = (routing){.of = of, .book = book};
    made->start = POOL_NEW(&made->memory, uint32_t, (size_t)neurons + 1);
    if (!made->start)
        return fail_memory(err);
    for (uint32_t core = 0; core < of->cores.count; core++)
        file_inlets(made, library, core);
    uint64_t total = 0;
    /* Numbers that no group has are left alone, so that most of a convolution's pages are never touched. */
    for (uint32_t index = 0; index < of->shared->wires->node_count; index++) {
        const population *pop = plan_node(of, index)->pop;
        uint32_t atoms = of->pixel_atoms[index],
                 groups = atoms ? population_pixels(pop) * groups_per_pixel(pop, atoms) : pop->size;
        for (uint32_t group = pop->first; group < pop->first + MIN(groups + 1, pop->size); group++)
            made->start[group] = (uint32_t)(total += made->start[group]);
    }
    made->start[neurons] = (uint32_t)total;
    if (total > UINT32_MAX)
        return fail_as(err, SPK_NO_FIT, "%llu routes are over the limit of %u", (unsigned long long)total,
                       UINT32_MAX);
    made->routes = POOL_NEW(&made->memory, struct route, total);
    if (!made->routes)
        return fail_memory(err);
    for (uint32_t core = (uint32_t)of->cores.count; core--;)
        file_inlets(made, library, core);
    return true;
}

static bool same_range(const void *context, uint32_t known, uint32_t item)
{
    const outputs *out = context;
    axon_range a = out->ranges.items[known], b = out->ranges.items[item];
    return a.count == b.count &&
           !memcmp(out->axons.items + a.first, out->axons.items + b.first, a.count * sizeof(planned_axon));
}

/* Finds the range of one atom, and the atoms around it that have the same. */
static bool find_range(const routing *table, uint32_t group, uint16_t atom, spk_axon_type type, outputs *out,
                       struct recent_range *found)
{
    const struct route *first = table->routes + table->start[group],
                       *end = table->routes + table->start[group + 1];
    if (!VEC_RESERVE(&out->memory, &out->axons, (size_t)(end - first)) ||
        !VEC_RESERVE(&out->memory, &out->ranges, 1))
        return false;
    *found = (struct recent_range){group, (uint32_t)out->ranges.count, 0, UINT16_MAX};
    planned_axon *axons = out->axons.items + out->axons.count;
    uint32_t count = 0;
    for (const struct route *path = first; path < end; path++) {
        if (path->first_atom > atom) {
            found->last_atom = MIN(found->last_atom, path->first_atom - 1);
        } else if (path->last_atom < atom) {
            found->first_atom = MAX(found->first_atom, path->last_atom + 1);
        } else {
            found->first_atom = MAX(found->first_atom, path->first_atom);
            found->last_atom = MIN(found->last_atom, path->last_atom);
            axons[count++] = (planned_axon){path->core, path->axon, type};
        }
    }
    out->ranges.items[found->range] = (axon_range){(uint32_t)out->axons.count, count};
    found->range = intern(&out->known, &out->memory, hash_bytes(0, axons, count * sizeof *axons),
                          found->range, same_range, out);
    if (found->range == out->ranges.count) {
        out->ranges.count++;
        out->axons.count += count;
    }
    return true;
}

/* A lone neuron's routes are filed under its number, and those of a clustered core lie far apart. */
PREFETCHER void look_ahead(const routing *table, const resident *next, size_t left)
{
    enum { NEAR = 3, FAR = 2 * NEAR, LINES = 3, PER_CACHE_LINE = 64 / sizeof(struct route) };
    if (left <= FAR || table->book->pixel_atoms[next[NEAR].population])
        return;
    const uint32_t *start = table->start + plan_node(table->of, next[NEAR].population)->pop->first;
    __builtin_prefetch(table->start + plan_node(table->of, next[FAR].population)->pop->first +
                       next[FAR].neuron);
    const struct route *first = table->routes + start[next[NEAR].neuron];
    for (int line = 0; line < LINES; line++)
        __builtin_prefetch(first + (size_t)line * PER_CACHE_LINE);
}

bool route_neurons(const routing *table, const resident *neurons, size_t count, outputs *out)
{
    out->axons.count = out->ranges.count = 0;
    intern_clear(&out->known);
    memset(out->recent, 0xff, sizeof out->recent);
    for (size_t i = 0; i < count; i++) {
        look_ahead(table, neurons + i, count - i);
        address own =
            address_of(table->book, table->of->shared->wires, neurons[i].population, neurons[i].neuron);
        uint32_t group = own.group;
        uint16_t atom = own.atom;
        struct recent_range *recent = &out->recent[(group * 0x9e3779b9U >> 16) % COUNT_OF(out->recent)];
        if ((recent->group != group || atom < recent->first_atom || atom > recent->last_atom) &&
            !find_range(table, group, atom, own.type, out, recent))
            return false;
        out->senders[i] = (struct neuron_output){recent->range, atom};
    }
    return !out->memory.failed;
}
