#include "mapper/model/assignment.h"

#include <string.h>

#include "assignment/check.h"
#include "base/error.h"
#include "base/numbers.h"

typedef struct assignment_builder {
    pool scratch, *owner;
    assignment_check check;
    uint64_t *anchor_order;
    uint32_t chips;             /* that the budget allows */
    VEC(spk_home) confinements; /* by population, then site */
    VEC(const region *) distinct;
} assignment_builder;

static bool check_rows(assignment_builder *work, const population_order *order,
                       const spk_map_options *options, spk_error *err)
{
    if (!options->assignment)
        return fail_input(err, "assignment: is NULL, but assignment_count is %zu", options->assignment_count);
    if (!(work->anchor_order = POOL_NEW(work->owner, uint64_t, work->check.network->neuron_count)))
        return fail_memory(err);
    for (size_t i = 0; i < options->assignment_count; i++) {
        spk_home row = options->assignment[i];
        if (row.population < order->ordered.populations.count)
            row.population = order->ordered_index[row.population];
        if (!assignment_check_row(&work->check, row, err))
            return fail_within(err, "assignment[%zu]: ", i);
        if (row.neuron != SPK_ANY && row.chip >= work->chips)
            return fail_as(err, SPK_NO_FIT,
                           "core %u:%u has an assigned neuron, but --chips %u ends with chip %u", row.chip,
                           row.core, work->chips, work->chips - 1);
        if (row.neuron != SPK_ANY)
            work->anchor_order[work->check.network->populations.items[row.population].first + row.neuron] =
                (uint64_t)row.compartment << 32 | (uint32_t)i;
        else if (!VEC_PUSH(&work->scratch, &work->confinements, row))
            return fail_memory(err);
    }
    return true;
}

static int by_population_and_site(const void *left, const void *right)
{
    const spk_home *a = left, *b = right;
    return a->population != b->population
               ? COMPARE(a->population, b->population)
               : compare_sites(&(spk_site){a->chip, a->core}, &(spk_site){b->chip, b->core});
}

/* A lasting copy, which is the same for equal regions. */
static const region *share_region(assignment_builder *work, region wanted)
{
    const size_t size = wanted.count * sizeof *wanted.sites;
    for (size_t i = 0; i < work->distinct.count; i++)
        if (work->distinct.items[i]->count == wanted.count &&
            !memcmp(work->distinct.items[i]->sites, wanted.sites, size))
            return work->distinct.items[i];
    region *kept = POOL_NEW(work->owner, region, 1);
    spk_site *sites = POOL_NEW(work->owner, spk_site, wanted.count);
    if (!kept || !sites || !VEC_PUSH(&work->scratch, &work->distinct, kept))
        return NULL;
    *kept = (region){wanted.count, memcpy(sites, wanted.sites, size), wanted.population};
    return kept;
}

/* From the sorted rows of one population. */
static bool make_region(assignment_builder *work, const spk_home *rows, const spk_home *end,
                        const region **made, spk_error *err)
{
    const spk_chip *chip = work->check.chip;
    const char *name = work->check.network->populations.items[rows->population].name;
    VEC(spk_site) sites = {0};
    while (rows < end && rows->chip < work->chips) {
        bool named[MOST_CHIP_CORES] = {0}, whole = false;
        spk_site site = {rows->chip, 0};
        for (; rows < end && rows->chip == site.chip; rows++)
            *(rows->core == SPK_ANY ? &whole : &named[rows->core]) = true;
        for (; site.core < chip_cores(chip); site.core++)
            if ((whole || named[site.core]) && !site_is_dead(chip, site) &&
                !VEC_PUSH(&work->scratch, &sites, site))
                return fail_memory(err);
    }
    if (!sites.count)
        return fail_as(err, SPK_NO_FIT, "population \"%s\" is confined to cores that are all dead%s", name,
                       rows < end ? ", or beyond --chips" : "");
    *made = share_region(work, (region){(uint32_t)sites.count, sites.items, name});
    pool_release(&work->scratch, sites.items);
    return *made || fail_memory(err);
}

static bool make_regions(assignment_builder *work, const region **regions, spk_error *err)
{
    spk_home *rows = work->confinements.items;
    const size_t count = work->confinements.count;
    if (count)
        qsort(rows, count, sizeof *rows, by_population_and_site);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rows[end].population == rows[first].population)
            end++;
        if (!make_region(work, rows + first, rows + end, &regions[rows[first].population], err))
            return false;
    }
    return true;
}

/* Makes an anchor of each site that has a fixed neuron. Returns the anchors by the sites' addresses. */
static const uint32_t *make_anchors(assignment_builder *work, assignment *made)
{
    const assignment_check *check = &work->check;
    uint32_t addresses = 0;
    for (uint32_t n = 0; n < check->network->neuron_count; n++)
        addresses = MAX(addresses, check->addresses[n]);
    uint32_t *anchor_at = POOL_NEW(&work->scratch, uint32_t, addresses);
    for (uint32_t n = 0; anchor_at && n < check->network->neuron_count; n++)
        if (check->addresses[n])
            made->anchor_count += !anchor_at[check->addresses[n] - 1]++;
    region *anchors = POOL_NEW(work->owner, region, made->anchor_count);
    spk_site *sites = POOL_NEW(work->owner, spk_site, made->anchor_count);
    if (!anchor_at || !anchors || !sites)
        return NULL;
    for (uint32_t address = 0, anchor = 0; address < addresses; address++) {
        if (!anchor_at[address])
            continue;
        sites[anchor] = site_at_address(check->chip, address);
        anchors[anchor] = (region){1, &sites[anchor], NULL};
        anchor_at[address] = anchor++;
    }
    made->anchors = anchors;
    return anchor_at;
}

static bool fix_neurons(assignment_builder *work, assignment *made, uint32_t *fixed_counts, spk_error *err)
{
    const spk_network *network = work->check.network;
    const uint32_t *anchor_at = make_anchors(work, made);
    uint32_t *anchor_of = work->check.addresses;
    if (!anchor_at)
        return fail_memory(err);
    for (size_t p = 0; made->anchor_count && p < network->populations.count; p++) {
        const population *pop = &network->populations.items[p];
        for (uint32_t n = 0; n < pop->size; n++) {
            uint32_t *anchor = &anchor_of[pop->first + n];
            if ((*anchor = *anchor ? anchor_at[*anchor - 1] : NOT_FIXED) == NOT_FIXED)
                continue;
            spk_site site = *made->anchors[*anchor].sites;
            if (made->regions[p] && !region_has(made->regions[p], site))
                return fail_input(err,
                                  "neuron %u of \"%s\" is assigned to core %u:%u, outside the cores that its "
                                  "population is confined to",
                                  n, pop->name, site.chip, site.core);
            fixed_counts[p]++;
        }
    }
    made->anchor_of = made->anchor_count ? anchor_of : NULL;
    made->anchor_order = work->anchor_order;
    return true;
}

bool assignment_build(assignment *made, const population_order *order, const spk_chip *chip,
                      const spk_map_options *options, pool *owner, spk_error *err)
{
    const spk_network *network = &order->ordered;
    uint32_t *fixed_counts = POOL_NEW(owner, uint32_t, network->populations.count);
    const region **regions = POOL_NEW(owner, const region *, network->populations.count);
    *made = (assignment){.fixed_counts = fixed_counts, .regions = regions};
    if (!fixed_counts || !regions)
        return fail_memory(err);
    assignment_builder work = {.owner = owner, .chips = options->max_chips ? options->max_chips : MOST_CHIPS};
    bool built = !options->assignment_count ||
                 (assignment_check_start(&work.check, network, chip, owner, err) &&
                  check_rows(&work, order, options, err) && make_regions(&work, regions, err) &&
                  fix_neurons(&work, made, fixed_counts, err));
    pool_free(&work.scratch);
    return built && (!options->max_cores || made->anchor_count <= options->max_cores ||
                     fail_as(err, SPK_NO_FIT, "the assignment names %u cores, but --cores allows %u",
                             made->anchor_count, options->max_cores));
}
