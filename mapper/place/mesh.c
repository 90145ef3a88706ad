/* Annealing by swaps. Hops add up by axis, so each node keeps what it would cost in each column and each row:
 * a swap is then priced in constant time, and only one that is accepted visits neighbours. */
#include "mapper/place/mesh.h"

#include <string.h>

#include "chip/chip.h"
#include "mapper/graph/partition.h"

enum { SITES = SPK_CORES_PER_CHIP, TILES = SITES / CORES_PER_TILE, LINES = MESH_WIDTH + MESH_HEIGHT };

typedef struct line_costs {
    float at[LINES]; /* the columns, then the rows */
} line_costs;

/* Nodes past the graph's count stand for empty sites. */
typedef struct mesh {
    const weighted_graph *traffic;
    float weight[SITES][SITES];
    line_costs costs[SITES];
    line_costs hops[TILES];
    uint8_t site[SITES], node[SITES];
} mesh;

static float cost_at(const line_costs *costs, unsigned site)
{
    return costs->at[tile_x(site)] + costs->at[MESH_WIDTH + tile_y(site)];
}

static void add_costs(mesh *chip, uint32_t v, line_costs hops)
{
    const weighted_graph *traffic = chip->traffic;
    for (size_t a = traffic->start[v]; a < traffic->start[v + 1]; a++) {
        arc link = traffic->arcs[a];
        for (int line = 0; line < LINES; line++)
            chip->costs[link.to].at[line] += link.weight * hops.at[line];
    }
}

/* Also clears the rounding errors of earlier swaps. */
static double recount(mesh *chip)
{
    memset(chip->costs, 0, sizeof chip->costs);
    for (uint32_t v = 0; v < chip->traffic->count; v++)
        add_costs(chip, v, chip->hops[chip->site[v] / CORES_PER_TILE]);
    double total = 0;
    for (uint32_t v = 0; v < chip->traffic->count; v++)
        total += cost_at(&chip->costs[v], chip->site[v]);
    return total / 2;
}

static void relocate(mesh *chip, uint32_t v, unsigned site)
{
    line_costs change = chip->hops[site / CORES_PER_TILE];
    for (int line = 0; line < LINES; line++)
        change.at[line] -= chip->hops[chip->site[v] / CORES_PER_TILE].at[line];
    if (v < chip->traffic->count)
        add_costs(chip, v, change);
    chip->site[v] = (uint8_t)site;
    chip->node[site] = (uint8_t)v;
}

static void try_swaps(mesh *chip, uint64_t count, float temperature, rng *random)
{
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = rng_next(random);
        uint32_t v = (uint32_t)((bits >> 48) * chip->traffic->count >> 16);
        unsigned from = chip->site[v], to = (bits >> 32) % SITES, other = chip->node[to];
        float hops = cost_at(&chip->hops[from / CORES_PER_TILE], to);
        float loss = cost_at(&chip->costs[v], to) - cost_at(&chip->costs[v], from) +
                     cost_at(&chip->costs[other], from) - cost_at(&chip->costs[other], to) +
                     2 * chip->weight[v][other] * hops;
        if (loss < temperature * tolerated_loss((uint32_t)bits) && hops > 0) {
            relocate(chip, v, to);
            relocate(chip, other, from);
        }
    }
}

static void start_mesh(mesh *chip, const weighted_graph *traffic)
{
    memset(chip, 0, sizeof *chip);
    chip->traffic = traffic;
    for (uint32_t v = 0; v < traffic->count; v++)
        for (size_t a = traffic->start[v]; a < traffic->start[v + 1]; a++)
            chip->weight[v][traffic->arcs[a].to] = traffic->arcs[a].weight;
    for (unsigned site = 0; site < SITES; site++) {
        chip->site[site] = chip->node[site] = (uint8_t)site;
        for (int line = 0; line < LINES; line++)
            chip->hops[site / CORES_PER_TILE].at[line] =
                (float)abs(line < MESH_WIDTH ? line - tile_x(site) : line - MESH_WIDTH - tile_y(site));
    }
}

double mesh_place(const weighted_graph *traffic, uint64_t effort, rng *random, uint8_t *cores)
{
    enum { STAGES = 40 };
    mesh chip;
    start_mesh(&chip, traffic);
    double best = recount(&chip), weight = 0;
    memcpy(cores, chip.site, traffic->count);
    for (size_t a = 0; a < traffic->start[traffic->count]; a++)
        weight += traffic->arcs[a].weight;
    double temperature = 0.5 * weight / traffic->count;
    for (int stage = 0; stage < STAGES && best > 0; stage++, temperature *= 0.89) {
        try_swaps(&chip, effort / STAGES, stage + 1 < STAGES ? (float)temperature : 0, random);
        double cost = recount(&chip);
        if (cost < best) {
            best = cost;
            memcpy(cores, chip.site, traffic->count);
        }
    }
    return best;
}
