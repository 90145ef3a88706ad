/* Few hops put the cores that send most side by side, where they share links. Random swaps are kept if they
 * lower the sum of a high power of the links' times, which follows the longest but has no plateaus. */
#include "mapper/place/congestion.h"

#include <string.h>

#include "chip/links.h"

enum { SWAPS = 3000, SQUARINGS = 4 };

/* Empty sites count as members that send nothing. */
typedef struct mesh_flows {
    const spk_chip *chip;
    size_t sites, tiles;
    float *between_members; /* both by sender, then receiver */
    double *between_tiles;
    uint8_t site[MOST_CHIP_CORES], tile[MOST_CHIP_CORES];
} mesh_flows;

static void set_site(mesh_flows *flows, uint32_t member, uint32_t site)
{
    flows->site[member] = (uint8_t)site;
    flows->tile[member] = (uint8_t)tile_of(flows->chip, site);
}

static void add_member(mesh_flows *flows, uint32_t member, double sign)
{
    const size_t own = flows->tile[member], sites = flows->sites, tiles = flows->tiles;
    for (size_t other = 0; other < sites; other++) {
        size_t tile = flows->tile[other];
        flows->between_tiles[own * tiles + tile] += sign * flows->between_members[member * sites + other];
        flows->between_tiles[tile * tiles + own] += sign * flows->between_members[other * sites + member];
    }
}

static void swap_members(mesh_flows *flows, const uint32_t pair[2])
{
    const uint8_t sites[] = {flows->site[pair[1]], flows->site[pair[0]]};
    for (int i = 0; i < 2; i++) {
        add_member(flows, pair[i], -1);
        set_site(flows, pair[i], sites[i]);
        add_member(flows, pair[i], 1);
    }
}

static double congestion(const mesh_flows *flows, double *longest)
{
    tile_links links[MOST_CHIP_CORES];
    memset(links, 0, flows->tiles * sizeof *links);
    for (uint32_t tile = 0; tile < flows->tiles; tile++)
        links_add(flows->chip, links, tile, flows->between_tiles + tile * flows->tiles);
    *longest = links_longest_ns(flows->chip, links);
    double sum = 0;
    for (uint32_t tile = 0; tile < flows->tiles; tile++) {
        for (direction heading = 0; heading < DIRECTIONS; heading++) {
            double power = links[tile].messages[heading] * hop_cost(&flows->chip->ns, heading);
            for (int i = 0; i < SQUARINGS; i++)
                power *= power;
            sum += power;
        }
    }
    return sum;
}

static void descend(mesh_flows *flows, const chip_members *members, double enough)
{
    rng random = {members->count};
    double longest, least = congestion(flows, &longest);
    for (int i = 0; i < SWAPS && longest > enough; i++) {
        const uint32_t pair[] = {rng_below(&random, members->count),
                                 rng_below(&random, (uint32_t)flows->sites)};
        if (!member_may_take(members, pair[0], flows->site[pair[1]]) ||
            !member_may_take(members, pair[1], flows->site[pair[0]]))
            continue;
        swap_members(flows, pair);
        double tried_longest, tried = congestion(flows, &tried_longest);
        if (tried < least) {
            least = tried;
            longest = tried_longest;
        } else {
            swap_members(flows, pair);
        }
    }
}

static void seat_members(mesh_flows *flows, const chip_members *members, const spk_site *sites)
{
    bool taken[MOST_CHIP_CORES] = {0};
    for (uint32_t i = 0; i < members->count; i++) {
        set_site(flows, i, sites[members->cores[i]].core);
        taken[flows->site[i]] = true;
    }
    for (uint32_t site = 0, empty = members->count; site < flows->sites; site++)
        if (!taken[site])
            set_site(flows, empty++, site);
}

bool reduce_congestion(const core_graph *graph, const chip_members *members, const uint32_t *chip,
                       const uint32_t *rank, spk_site *sites)
{
    pool memory = {0};
    mesh_flows flows = {
        .chip = graph->chip, .sites = chip_cores(graph->chip), .tiles = chip_tiles(graph->chip)};
    flows.between_members = POOL_NEW(&memory, float, flows.sites *flows.sites);
    flows.between_tiles = POOL_NEW(&memory, double, flows.tiles *flows.tiles);
    if (memory.failed) {
        pool_free(&memory);
        return false;
    }
    seat_members(&flows, members, sites);
    for (uint32_t i = 0; i < members->count; i++) {
        uint32_t core = members->cores[i];
        for (const core_edge *edge = graph->edges + graph->edge_start[core];
             edge < graph->edges + graph->edge_start[core + 1]; edge++)
            if (chip[edge->target] == chip[core])
                flows.between_tiles[flows.tile[i] * flows.tiles + flows.tile[rank[edge->target]]] +=
                    flows.between_members[i * flows.sites + rank[edge->target]] = (float)edge->traffic;
    }
    descend(&flows, members, graph->harmless_link);
    for (uint32_t i = 0; i < members->count; i++)
        sites[members->cores[i]].core = flows.site[i];
    pool_free(&memory);
    return true;
}
