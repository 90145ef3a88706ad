/* A bipartite matching of cores to the sites of their regions, by shortest augmenting paths. */
#include "mapper/place/sites.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/pool.h"

typedef struct site_matching {
    const spk_chip *chip;
    const region *const *regions;
    const uint32_t *chips;
    spk_site *sites;
    uint32_t matched_chips; /* up to the last that a region names */
    uint32_t *holder;       /* by site on those: a core, plus 1 */
    /* By core: the search that last reached it, plus 1, and the core that wanted its site then. */
    uint32_t *reached, *wanted_by, *queue;
} site_matching;

static uint32_t sites_before(const region *whole, uint32_t chip)
{
    uint32_t low = 0, high = whole->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (whole->sites[middle].chip < chip)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

region region_on_chip(const region *whole, uint32_t chip)
{
    uint32_t first = sites_before(whole, chip);
    return (region){sites_before(whole, chip + 1) - first, whole->sites + first, whole->population};
}

static uint32_t *holder_of(const site_matching *work, spk_site site)
{
    return &work->holder[site.chip * chip_cores(work->chip) + site.core];
}

/* The core takes the site, and leaves its own to the one that wanted it, and so on back to the newcomer. */
static void shift_along(site_matching *work, uint32_t newcomer, uint32_t core, spk_site site)
{
    for (;; core = work->wanted_by[core]) {
        spk_site left = work->sites[core];
        work->sites[core] = site;
        *holder_of(work, site) = core + 1;
        if (core == newcomer)
            return;
        site = left;
    }
}

/* The `count` cores of the queue have one site too few between them. */
static bool fail_crowded(const site_matching *work, uint32_t count, spk_error *err)
{
    for (uint32_t i = 0; i < count; i++) {
        const region *own = work->regions[work->queue[i]];
        if (own->population)
            return fail_as(err, SPK_NO_FIT,
                           "population \"%s\" is confined to %u core%s, but more are needed for it and what "
                           "else must be there",
                           own->population, own->count, own->count == 1 ? "" : "s");
    }
    spk_site site = work->regions[work->queue[0]]->sites[0];
    return fail_as(err, SPK_NO_FIT, "core %u:%u cannot hold all that is assigned to it", site.chip,
                   site.core);
}

static bool add_core(site_matching *work, uint32_t newcomer, spk_error *err)
{
    uint32_t count = 0;
    work->queue[count++] = newcomer;
    for (uint32_t next = 0; next < count; next++) {
        uint32_t core = work->queue[next];
        region own =
            work->chips ? region_on_chip(work->regions[core], work->chips[core]) : *work->regions[core];
        for (const spk_site *site = own.sites; site < own.sites + own.count; site++) {
            uint32_t holder = *holder_of(work, *site);
            if (!holder--) {
                shift_along(work, newcomer, core, *site);
                return true;
            }
            if (work->reached[holder] == newcomer + 1)
                continue;
            work->reached[holder] = newcomer + 1;
            work->wanted_by[holder] = core;
            work->queue[count++] = holder;
        }
    }
    return fail_crowded(work, count, err);
}

static bool is_vacant(const site_matching *work, spk_site site)
{
    return !site_is_dead(work->chip, site) && (site.chip >= work->matched_chips || !*holder_of(work, site));
}

/* `next` counts the sites that were passed: across the board, or by chip if the cores have theirs. */
static bool add_free_core(const site_matching *work, uint32_t core, uint32_t *next, spk_error *err)
{
    const uint32_t cores = chip_cores(work->chip), first_chip = work->chips ? work->chips[core] : 0;
    for (uint32_t *passed = &next[first_chip]; *passed < (work->chips ? cores : cores * MOST_CHIPS);) {
        work->sites[core] = (spk_site){first_chip + *passed / cores, *passed % cores};
        ++*passed;
        if (is_vacant(work, work->sites[core]))
            return true;
    }
    return fail_as(err, SPK_NO_FIT, "needs more cores than a board's limit of %d chips has", MOST_CHIPS);
}

bool find_sites(const spk_chip *chip, const region *const *regions, uint32_t count, const uint32_t *chips,
                spk_site *sites, spk_error *err)
{
    pool memory = {0};
    site_matching work = {.chip = chip, .regions = regions, .chips = chips, .sites = sites};
    uint32_t last_chip = 0;
    for (uint32_t core = 0; core < count; core++) {
        if (regions[core])
            work.matched_chips =
                MAX(work.matched_chips, regions[core]->sites[regions[core]->count - 1].chip + 1);
        last_chip = MAX(last_chip, chips ? chips[core] : 0);
    }
    work.holder = POOL_NEW(&memory, uint32_t, (size_t)work.matched_chips * chip_cores(chip));
    work.reached = POOL_NEW(&memory, uint32_t, count);
    work.wanted_by = POOL_NEW(&memory, uint32_t, count);
    work.queue = POOL_NEW(&memory, uint32_t, count);
    uint32_t *next = POOL_NEW(&memory, uint32_t, last_chip + 1);
    bool found = !memory.failed || fail_memory(err);
    for (uint32_t core = 0; found && core < count; core++)
        found = !regions[core] || add_core(&work, core, err);
    for (uint32_t core = 0; found && core < count; core++)
        found = regions[core] || add_free_core(&work, core, next, err);
    pool_free(&memory);
    return found;
}
