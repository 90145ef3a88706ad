#include "mapper/plan/run_cost.h"

#include <math.h>

#include "mapper/layout.h"
#include "mapper/plan/seating.h"

/* A sample has this many lists or synapses, whichever is fewer: its error is then near one percent. */
enum { SAMPLE_LISTS = 160, SAMPLE_SYNAPSES = 4000, LEAST_SAMPLE_LISTS = 16, LEAST_SAMPLE_GROUPS = 6 };

/* So that building can correct the slots of a neuron that was thought to need none. */
static const double LEAST_SLOTS = 0.01;

bool find_run_sources(const plan *of, const core_plan *core, const piece *extra, workspace *space)
{
    seating *seats = &space->seats;
    seat_runs(of, core, extra, seats);
    return rows_find(&space->rows, of->shared->wires, of->addresses, seats->residents, seats->resident_count);
}

/* Roughly proportional to a group's words, and known for every group. */
static double group_bulk(const row_group *group)
{
    return group->synapses + 4.0 * group->members;
}

static size_t choose_samples(const row_finder *rows)
{
    double synapses = 0, members = 0, groups = (double)rows->groups.count;
    for (size_t i = 0; i < rows->groups.count; i++) {
        synapses += rows->groups.items[i].synapses;
        members += rows->groups.items[i].members;
    }
    double lists = MAX(LEAST_SAMPLE_LISTS, MIN(SAMPLE_LISTS, SAMPLE_SYNAPSES * members / synapses));
    double samples = MAX(LEAST_SAMPLE_GROUPS, ceil(lists * groups / members));
    return rows->resident_count == 1 || samples > groups ? rows->groups.count : (size_t)samples;
}

/* What a sample holds twice is taken to be shared by the rest; what it holds once, to stand for as many
 * others as were not sampled (Good and Turing). */
typedef struct sample_census {
    uint32_t *block_uses, *axon_uses;
    double words, lone_words, axons, lone_axons, messages;
} sample_census;

static double block_words(const workspace *space, const packed_lists *packed, uint32_t index)
{
    uint32_t lists = space->blocks.blocks.items[index].list_count;
    return (double)lists * layout_group_length(packed, space->first_list.items[index], lists);
}

static void take_census(workspace *space, const packed_lists *packed, sample_census *seen)
{
    const block_set *set = &space->blocks;
    intern_clear(&space->table);
    for (uint32_t i = 0; i < set->links.count; i++) {
        const block_link *link = &set->links.items[i];
        seen->block_uses[link->block]++;
        seen->axon_uses[intern(&space->table, &space->memory, block_link_axon_key(link), i, NULL, NULL)]++;
        seen->messages += set->blocks.items[link->block].list_count;
    }
    for (uint32_t i = 0; i < set->blocks.count; i++) {
        seen->words += block_words(space, packed, i);
        seen->lone_words += (seen->block_uses[i] == 1) * block_words(space, packed, i);
    }
    for (uint32_t i = 0; i < set->links.count; i++) {
        seen->axons += seen->axon_uses[i] > 0;
        seen->lone_axons += seen->axon_uses[i] == 1;
    }
}

/* The standard error of the ratio estimate of the words. */
static double words_error(const workspace *space, const packed_lists *packed, const sample_census *seen,
                          size_t samples, double words_per_bulk)
{
    const row_finder *rows = &space->rows;
    const block_link *link = space->blocks.links.items, *end = link + space->blocks.links.count;
    double squares = 0, groups = (double)rows->groups.count;
    for (size_t i = 0; i < samples && link < end; i++) {
        const row_group *group = rows_sample(rows, samples, i);
        if (link->group != rows->wires->nodes[group->population].pop->first + group->group)
            continue;
        double residual = block_words(space, packed, link->block) - words_per_bulk * group_bulk(group);
        squares += (seen->block_uses[link++->block] == 1) * residual * residual;
    }
    return sqrt(squares * groups * (groups - (double)samples)) / (double)samples;
}

static void extrapolate(workspace *space, const packed_lists *packed, size_t samples, pool *scratch,
                        cost *total)
{
    const row_finder *rows = &space->rows;
    sample_census seen = {.block_uses = POOL_NEW(scratch, uint32_t, samples),
                          .axon_uses = POOL_NEW(scratch, uint32_t, samples)};
    if (scratch->failed)
        return;
    take_census(space, packed, &seen);
    double bulk = 0, sampled_bulk = 0, unsampled = (double)(rows->groups.count - samples) / (double)samples;
    for (size_t i = 0; i < rows->groups.count; i++)
        bulk += group_bulk(&rows->groups.items[i]);
    for (size_t i = 0; i < samples; i++)
        sampled_bulk += group_bulk(rows_sample(rows, samples, i));
    double words_per_bulk = seen.lone_words / sampled_bulk;
    total->use[SPK_WORDS] = seen.words + words_per_bulk * (bulk - sampled_bulk) +
                            words_error(space, packed, &seen, samples, words_per_bulk);
    double axons_error = sqrt(seen.lone_axons * (1 - seen.lone_axons / (double)samples)) * unsampled;
    total->use[SPK_INPUT_AXONS] = round(seen.axons + seen.lone_axons * unsampled + axons_error);
    total->messages = seen.messages * (1 + unsampled);
}

bool price_runs(const plan *of, const core_plan *core, const piece *extra, workspace *space, cost *total)
{
    total->use[SPK_WORDS] = total->use[SPK_INPUT_AXONS] = total->messages = 0;
    if (!find_run_sources(of, core, extra, space))
        return false;
    if (!space->rows.groups.count)
        return true;
    size_t samples = choose_samples(&space->rows);
    blocks_clear(&space->blocks);
    if (!rows_gather(&space->rows, samples, &space->blocks))
        return false;

    pool scratch = {0};
    packed_lists packed;
    spk_error why = {.status = SPK_OK};
    if (!space->blocks.blocks.count)
        return true;
    if (workspace_encode(space, of->shared->wires->encoder, UINT32_MAX, &scratch, &packed, &why))
        extrapolate(space, &packed, samples, &scratch, total);
    else
        total->use[SPK_WORDS] = WORDS_WITHOUT_FORMATS;
    bool priced = why.status != SPK_NO_MEMORY && !scratch.failed && !space->memory.failed;
    pool_free(&scratch);
    return priced;
}

run_tally run_tally_start(const plan *of, workspace *space)
{
    intern_clear(&space->table);
    return (run_tally){of, space, {{0}, 0}};
}

void run_tally_add(run_tally *tally, neuron_ref added)
{
    const node *at = plan_node(tally->of, added.population);
    const address *known = &tally->of->addresses[added.population];
    const outflow *sent = &tally->of->outflows[added.population];
    uint32_t group = address_group(known, at->pop, added.neuron);
    uint32_t serial = (uint32_t)tally->cost.use[SPK_COMPARTMENTS];
    tally->cost.use[SPK_COMPARTMENTS] += node_compartments(at);
    if (known->atoms > 1 && intern(&tally->space->table, &tally->space->memory, at->pop->first + group,
                                   serial, NULL, NULL) != serial)
        return;
    double axons = sent->to_boxes + (sent->group_to_runs ? sent->group_to_runs[group] : 0);
    tally->cost.use[SPK_OUTPUT_SLOTS] +=
        MAX(LEAST_SLOTS, axons * plan_axon_slots(tally->of, added.population));
}
