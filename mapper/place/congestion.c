/* Few hops put the cores that send most side by side, where they share links. This descends on a high power
 * of the links' times, which follows the longest but has no plateaus. */
#include "mapper/place/congestion.h"

#include "base/numbers.h"
#include "base/pool.h"
#include "chip/links.h"

enum { SWAPS = 3000, SQUARINGS = 4 };

/* Empty sites count as members that send nothing. */
typedef struct mesh_flows {
    float between_members[SPK_CORES_PER_CHIP][SPK_CORES_PER_CHIP];
    double between_tiles[MESH_TILES][MESH_TILES];
    uint8_t site[SPK_CORES_PER_CHIP];
} mesh_flows;

static void add_member(mesh_flows *flows, uint32_t member, double sign)
{
    uint32_t own = flows->site[member] / CORES_PER_TILE;
    for (uint32_t other = 0; other < SPK_CORES_PER_CHIP; other++) {
        uint32_t tile = flows->site[other] / CORES_PER_TILE;
        flows->between_tiles[own][tile] += sign * flows->between_members[member][other];
        flows->between_tiles[tile][own] += sign * flows->between_members[other][member];
    }
}

static void swap_members(mesh_flows *flows, const uint32_t pair[2])
{
    const uint8_t sites[] = {flows->site[pair[1]], flows->site[pair[0]]};
    for (int i = 0; i < 2; i++) {
        add_member(flows, pair[i], -1);
        flows->site[pair[i]] = sites[i];
        add_member(flows, pair[i], 1);
    }
}

static double congestion(const mesh_flows *flows, double *longest)
{
    chip_links links = {0};
    for (uint32_t tile = 0; tile < MESH_TILES; tile++)
        links_add(&links, tile * CORES_PER_TILE, flows->between_tiles[tile]);
    *longest = links_longest_ns(&links);
    double sum = 0;
    for (int tile = 0; tile < MESH_TILES; tile++) {
        for (direction heading = 0; heading < DIRECTIONS; heading++) {
            double power = links.messages[tile / MESH_HEIGHT][tile % MESH_HEIGHT][heading] *
                           hop_cost(&EVENT_NS, heading);
            for (int i = 0; i < SQUARINGS; i++)
                power *= power;
            sum += power;
        }
    }
    return sum;
}

static void descend(mesh_flows *flows, uint32_t count, double enough)
{
    rng random = {count};
    double longest, least = congestion(flows, &longest);
    for (int i = 0; i < SWAPS && longest > enough; i++) {
        const uint32_t pair[] = {rng_below(&random, count), rng_below(&random, SPK_CORES_PER_CHIP)};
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

bool ease_links(const core_graph *graph, const uint32_t *members, uint32_t count, const uint32_t *chip,
                const uint32_t *rank, uint32_t *sites)
{
    pool memory = {0};
    mesh_flows *flows = POOL_NEW(&memory, mesh_flows, 1);
    if (!flows)
        return false;
    bool taken[SPK_CORES_PER_CHIP] = {0};
    for (uint32_t i = 0; i < count; i++)
        taken[flows->site[i] = sites[members[i]] % SPK_CORES_PER_CHIP] = true;
    for (uint32_t site = 0, empty = count; site < SPK_CORES_PER_CHIP; site++)
        if (!taken[site])
            flows->site[empty++] = (uint8_t)site;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t e = graph->edge_start[members[i]]; e < graph->edge_start[members[i] + 1]; e++) {
            const core_edge *edge = &graph->edges[e];
            if (chip[edge->target] == chip[members[i]])
                flows->between_tiles[flows->site[i] / CORES_PER_TILE]
                                    [flows->site[rank[edge->target]] / CORES_PER_TILE] +=
                    flows->between_members[i][rank[edge->target]] = (float)edge->traffic;
        }
    }
    descend(flows, count, graph->harmless_link);
    for (uint32_t i = 0; i < count; i++)
        sites[members[i]] = chip[members[i]] * SPK_CORES_PER_CHIP + flows->site[i];
    pool_free(&memory);
    return true;
}
