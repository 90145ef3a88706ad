#include "mapper/place/members.h"

static void add_site(site_set *set, uint32_t site)
{
    set->bits[site / 64] |= (uint64_t)1 << site % 64;
}

void members_describe(chip_members *made, const core_graph *graph, uint32_t chip, buckets by_chip,
                      const spk_site *sites)
{
    const uint32_t live_count = chip_live_cores(graph->chip, chip);
    site_set live = {0};
    for (uint32_t site = 0; site < chip_cores(graph->chip); site++)
        if (!site_is_dead(graph->chip, (spk_site){chip, site}))
            add_site(&live, site);
    *made = (chip_members){.chip = graph->chip,
                           .count = by_chip.start[chip + 1] - by_chip.start[chip],
                           .cores = by_chip.items + by_chip.start[chip],
                           .restricted = live_count < chip_cores(graph->chip)};
    for (uint32_t i = 0; i < made->count; i++) {
        const region *whole = graph->regions[made->cores[i]];
        region own = whole ? region_on_chip(whole, chip) : (region){.count = live_count};
        made->possible[i] = (uint8_t)sites[made->cores[i]].core;
        made->restricted |= made->confined[i] = own.count < live_count;
        if (!made->confined[i])
            made->allowed[i] = live;
        for (uint32_t site = 0; made->confined[i] && site < own.count; site++)
            add_site(&made->allowed[i], own.sites[site].core);
    }
}
