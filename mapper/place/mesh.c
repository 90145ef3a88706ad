/* Annealing by swaps, first of whole tiles and then of single cores. Hops add up by axis, so each node keeps
 * what it would cost in each column and each row: a swap is then priced in constant time, and only one that
 * is accepted visits neighbours. */
#include "mapper/place/mesh.h"

#include <string.h>

#include "chip/chip.h"
#include "mapper/graph/partition.h"

enum { SITES = SPK_CORES_PER_CHIP, TILES = SITES / CORES_PER_TILE, LINES = MESH_WIDTH + MESH_HEIGHT };
enum { STEPS = 16, STAGES = 13 };
enum { TRY_EFFORT = 4, SWAP_EFFORT = 16 }; /* in visits to a neighbour */

typedef struct line_costs {
    float at[LINES]; /* the columns, then the rows */
} line_costs;

typedef struct layout {
    uint8_t site[SITES];
    double cost;
} layout;

/* Nodes from `count` on stand for empty sites. */
typedef struct mesh {
    uint32_t count, tile_shift; /* a tile has 1 << tile_shift sites */
    float weight[SITES][SITES], mean_degree;
    uint8_t degree[SITES], neighbours[SITES][SITES];
    uint8_t node[SITES];
    layout now;
    line_costs costs[SITES];
    line_costs hops[TILES];
    uint8_t nearby[TILES][STEPS];
} mesh;

static float cost_at(const line_costs *costs, unsigned tile)
{
    return costs->at[tile / MESH_HEIGHT] + costs->at[MESH_WIDTH + tile % MESH_HEIGHT];
}

static void add_costs(mesh *chip, uint32_t v, line_costs hops)
{
    for (unsigned i = 0, degree = chip->degree[v]; i < degree; i++) {
        unsigned other = chip->neighbours[v][i];
        float weight = chip->weight[v][other];
#pragma omp simd
        for (int line = 0; line < LINES; line++)
            chip->costs[other].at[line] += weight * hops.at[line];
    }
}

/* Also clears the rounding errors of earlier swaps. */
static void recount(mesh *chip)
{
    memset(chip->costs, 0, sizeof chip->costs);
    for (uint32_t v = 0; v < (uint32_t)TILES << chip->tile_shift; v++) {
        chip->node[chip->now.site[v]] = (uint8_t)v;
        add_costs(chip, v, chip->hops[chip->now.site[v] >> chip->tile_shift]);
    }
    chip->now.cost = 0;
    for (uint32_t v = 0; v < chip->count; v++)
        chip->now.cost += cost_at(&chip->costs[v], chip->now.site[v] >> chip->tile_shift) / 2;
}

static void relocate(mesh *chip, uint32_t v, unsigned site)
{
    line_costs change = chip->hops[site >> chip->tile_shift];
    for (int line = 0; line < LINES; line++)
        change.at[line] -= chip->hops[chip->now.site[v] >> chip->tile_shift].at[line];
    add_costs(chip, v, change);
    chip->now.site[v] = (uint8_t)site;
    chip->node[site] = (uint8_t)v;
}

/* Effort counts the swaps tried and the neighbours visited, so a dense graph takes no longer. */
static void try_swaps(mesh *chip, int64_t effort, float temperature, rng *random)
{
    const unsigned shift = chip->tile_shift;
    rng own = *random;
    for (uint32_t v = 0; effort > 0; effort -= TRY_EFFORT, v = v + 1 < chip->count ? v + 1 : 0) {
        uint64_t bits = rng_next(&own);
        unsigned from = chip->now.site[v], here = from >> shift;
        unsigned there = chip->nearby[here][(bits >> 32) % STEPS];
        unsigned to = there << shift | ((bits >> 40) & ((1U << shift) - 1)), other = chip->node[to];
        float loss = cost_at(&chip->costs[v], there) - cost_at(&chip->costs[v], here) +
                     cost_at(&chip->costs[other], here) - cost_at(&chip->costs[other], there) +
                     2 * chip->weight[v][other] * cost_at(&chip->hops[here], there);
        if (loss < temperature * tolerated_loss((uint32_t)bits) && here != there) {
            relocate(chip, v, to);
            relocate(chip, other, from);
            effort -= SWAP_EFFORT + chip->degree[v] + chip->degree[other];
        }
    }
    *random = own;
}

/* Ends on the best layout that it saw between stages. */
static void anneal(mesh *chip, int64_t effort, double heat, rng *random)
{
    recount(chip);
    layout best = chip->now;

    for (int stage = 0; stage < STAGES && best.cost > 0; stage++) {
        double left = (double)(STAGES - 1 - stage) / (STAGES - 1);
        try_swaps(chip, effort / STAGES, (float)(heat * chip->mean_degree * left), random);
        recount(chip);
        if (chip->now.cost < best.cost)
            best = chip->now;
    }
    chip->now = best;
}

/* Neighbouring tiles, and less often those two hops away. */
static void list_nearby(uint8_t *nearby, unsigned tile)
{
    for (unsigned count = 0, round = 0; count < STEPS; round++)
        for (unsigned other = 0; other < TILES && count < STEPS; other++) {
            unsigned hops = mesh_hops(tile * CORES_PER_TILE, other * CORES_PER_TILE);
            if (hops == 1 || (hops == 2 && !round))
                nearby[count++] = (uint8_t)other;
        }
}

static void start_mesh(mesh *chip)
{
    for (unsigned tile = 0; tile < TILES; tile++) {
        int x = tile_x(tile * CORES_PER_TILE), y = tile_y(tile * CORES_PER_TILE);
        for (int line = 0; line < LINES; line++)
            chip->hops[tile].at[line] = (float)abs(line < MESH_WIDTH ? line - x : line - MESH_WIDTH - y);
        list_nearby(chip->nearby[tile], tile);
    }
}

/* Each node is as many cores, consecutive in rank, as it takes to fill its share of a tile. */
static void load_traffic(mesh *chip, const weighted_graph *traffic, const uint8_t *rank, unsigned tile_shift)
{
    unsigned each = CORES_PER_TILE >> tile_shift;
    chip->tile_shift = tile_shift;
    chip->count = (uint32_t)divide_up(traffic->count, each);
    memset(chip->weight, 0, sizeof chip->weight);
    memset(chip->degree, 0, sizeof chip->degree);
    double total = 0;
    for (uint32_t core = 0; core < traffic->count; core++)
        for (size_t a = traffic->start[core]; a < traffic->start[core + 1]; a++) {
            unsigned v = rank[core] / each, other = rank[traffic->arcs[a].to] / each;
            if (v == other)
                continue;
            if (chip->weight[v][other] == 0)
                chip->neighbours[v][chip->degree[v]++] = (uint8_t)other;
            chip->weight[v][other] += traffic->arcs[a].weight;
            total += traffic->arcs[a].weight;
        }
    chip->mean_degree = (float)(total / chip->count);
}

/* Up one column and down the next. */
static void lay_snake(layout *tiles)
{
    for (unsigned i = 0; i < TILES; i++)
        tiles->site[i] = (uint8_t)(i / MESH_HEIGHT % 2 ? i ^ (MESH_HEIGHT - 1) : i);
}

double mesh_place(const weighted_graph *traffic, const uint32_t *order, int64_t effort, rng *random,
                  uint8_t *cores)
{
    const double tile_heat = 0.3, core_heat = 0.15;
    mesh chip;
    uint8_t rank[SITES];
    for (uint32_t i = 0; i < traffic->count; i++)
        rank[order[i]] = (uint8_t)i;
    start_mesh(&chip);
    load_traffic(&chip, traffic, rank, 0);
    lay_snake(&chip.now);
    anneal(&chip, effort / 3, tile_heat, random);
    for (unsigned v = SITES; v-- > 0;)
        chip.now.site[v] = chip.now.site[v / CORES_PER_TILE] * CORES_PER_TILE + v % CORES_PER_TILE;
    load_traffic(&chip, traffic, rank, bit_width(CORES_PER_TILE - 1));
    anneal(&chip, effort - effort / 3, core_heat, random);
    for (uint32_t core = 0; core < traffic->count; core++)
        cores[core] = chip.now.site[rank[core]];
    return chip.now.cost;
}
