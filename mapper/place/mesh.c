/* Annealing by swaps, first of whole tiles and then of single cores. Hops are the borders between columns and
 * between rows that a message crosses, so each node keeps what it would lose by crossing each border. A swap
 * is then priced in constant time, and one that is accepted costs a vector addition per border. */
#include "mapper/place/mesh.h"

#include <string.h>

#include "chip/chip.h"
#include "mapper/graph/partition.h"

enum { SITES = SPK_CORES_PER_CHIP, TILES = SITES / CORES_PER_TILE };
enum { COLUMN_BORDERS = MESH_WIDTH - 1, BORDERS = COLUMN_BORDERS + MESH_HEIGHT - 1 };
enum { MOST_PAIRS = 4 * TILES };
enum { TOTAL_WEIGHT = 1 << 26 }; /* whole numbers gather no rounding errors, and no loss overflows */

/* Two tiles that touch at a side or a corner. The way from the first crosses border[0] upwards, and border[1]
 * upwards (1), downwards (-1) or not at all (0). */
typedef struct tile_pair {
    uint8_t from, to, border[2];
    int8_t second_way, hops;
} tile_pair;

typedef struct layout {
    uint8_t node[SITES];
    int64_t loss; /* since the start */
} layout;

/* Nodes from `count` on stand for empty sites. */
typedef struct mesh {
    int32_t weight[SITES]
                  [SITES]; /* doubled: a neighbour that crosses a border leaves one side for the other */
    int32_t upward_loss[BORDERS][SITES]; /* a node's weight below the border, less its weight above */
    uint32_t count, tile_sites, pair_count;
    float mean_degree;
    layout now;
    tile_pair pairs[MOST_PAIRS];
} mesh;

static bool is_below(unsigned tile, int border)
{
    return border < COLUMN_BORDERS ? tile_x(tile * CORES_PER_TILE) <= border
                                   : tile_y(tile * CORES_PER_TILE) <= border - COLUMN_BORDERS;
}

static bool tiles_touch(unsigned a, unsigned b)
{
    return abs(tile_x(a * CORES_PER_TILE) - tile_x(b * CORES_PER_TILE)) <= 1 &&
           abs(tile_y(a * CORES_PER_TILE) - tile_y(b * CORES_PER_TILE)) <= 1;
}

static void list_pairs(mesh *chip)
{
    chip->pair_count = 0;
    for (unsigned from = 0; from < TILES; from++)
        for (unsigned to = from + 1; to < TILES; to++) {
            if (!tiles_touch(from, to))
                continue;
            tile_pair pair = {.from = from, .to = to};
            for (int border = 0; border < BORDERS; border++)
                if (is_below(from, border) != is_below(to, border))
                    pair.border[pair.hops++] = border;
            if (pair.hops == 2)
                pair.second_way = is_below(from, pair.border[1]) ? 1 : -1;
            chip->pairs[chip->pair_count++] = pair;
        }
}

static void cross(mesh *chip, unsigned border, unsigned up, unsigned down)
{
    enum { AT_ONCE = 16 };
    int32_t *restrict loss = chip->upward_loss[border];
    const int32_t *leaving = chip->weight[up], *coming = chip->weight[down];
    for (size_t first = 0, count = chip->count; first < count; first += AT_ONCE)
        for (size_t v = first; v < first + AT_ONCE; v++)
            loss[v] += coming[v] - leaving[v];
}

/* Offers each node of one tile a partner in the other. Returns how many swaps it made. */
static unsigned try_pair(mesh *chip, tile_pair pair, float temperature, uint64_t bits)
{
    const unsigned sites = chip->tile_sites, turn = bits >> 62;
    uint8_t *here = chip->now.node + pair.from * sites, *there = chip->now.node + pair.to * sites;
    const int32_t *first = chip->upward_loss[pair.border[0]], *second = chip->upward_loss[pair.border[1]];
    const int32_t tolerated = (int32_t)(temperature * tolerated_loss((uint32_t)bits));
    unsigned swaps = 0;
    for (unsigned i = 0; i < sites; i++) {
        unsigned k = (i + turn) & (sites - 1), v = here[i], other = there[k];
        int32_t loss = first[v] - first[other] + pair.second_way * (second[v] - second[other]) +
                       pair.hops * chip->weight[v][other];
        if (loss >= tolerated || MIN(v, other) >= chip->count)
            continue;
        cross(chip, pair.border[0], v, other);
        if (pair.second_way)
            cross(chip, pair.border[1], pair.second_way > 0 ? v : other, pair.second_way > 0 ? other : v);
        here[i] = other;
        there[k] = v;
        chip->now.loss += loss;
        swaps++;
    }
    return swaps;
}

/* Effort counts the swaps tried and, dearer, those made. Ends on the best layout that a sweep left. */
static void anneal(mesh *chip, int64_t effort, double heat, rng *random)
{
    const int64_t swap_effort = 8 + chip->count / 8, pair_effort = 2 + chip->tile_sites;
    const double frozen_share = 0.05;
    layout best = chip->now;
    for (int64_t left = effort; left > 0;) {
        double warmth = MAX(0, (double)left / (double)effort - frozen_share);
        float temperature = (float)(heat * chip->mean_degree * warmth);
        for (uint32_t i = 0; i < chip->pair_count; i++)
            left -= pair_effort + swap_effort * try_pair(chip, chip->pairs[i], temperature, rng_next(random));
        if (chip->now.loss < best.loss)
            best = chip->now;
    }
    chip->now = best;
}

static void count_losses(mesh *chip)
{
    memset(chip->upward_loss, 0, sizeof chip->upward_loss);
    for (unsigned tile = 0; tile < TILES; tile++) {
        int32_t to_tile[SITES] = {0};
        for (unsigned site = tile * chip->tile_sites; site < (tile + 1) * chip->tile_sites; site++)
            for (unsigned v = 0; v < chip->count; v++)
                to_tile[v] += chip->weight[chip->now.node[site]][v] / 2;
        for (int border = 0; border < BORDERS; border++) {
            bool below = is_below(tile, border);
            for (unsigned v = 0; v < chip->count; v++)
                chip->upward_loss[border][v] += below ? to_tile[v] : -to_tile[v];
        }
    }
}

/* Each node is as many cores, consecutive in rank, as it takes to fill its share of a tile. */
static void load_traffic(mesh *chip, const weighted_graph *traffic, const uint8_t *rank, unsigned tile_sites)
{
    unsigned shift = bit_width(CORES_PER_TILE / tile_sites - 1);
    chip->tile_sites = tile_sites;
    chip->count = (uint32_t)divide_up(traffic->count, 1 << shift);
    memset(chip->weight, 0, TILES * tile_sites * sizeof *chip->weight);
    double total = 1;
    for (size_t a = 0; a < traffic->start[traffic->count]; a++)
        total += traffic->arcs[a].weight;
    int32_t between = 0;
    for (uint32_t core = 0; core < traffic->count; core++)
        for (size_t a = traffic->start[core]; a < traffic->start[core + 1]; a++) {
            unsigned v = rank[core] >> shift, other = rank[traffic->arcs[a].to] >> shift;
            int32_t weight = v == other ? 0 : 1 + (int32_t)(traffic->arcs[a].weight * (TOTAL_WEIGHT / total));
            chip->weight[v][other] += 2 * weight;
            between += weight;
        }
    chip->mean_degree = (float)between / (float)chip->count;
    count_losses(chip);
}

static double cost_of(const weighted_graph *traffic, const uint8_t *cores)
{
    double cost = 0;
    for (uint32_t core = 0; core < traffic->count; core++)
        for (size_t a = traffic->start[core]; a < traffic->start[core + 1]; a++)
            cost += (double)traffic->arcs[a].weight * mesh_hops(cores[core], cores[traffic->arcs[a].to]);
    return cost / 2;
}

/* Up one column and down the next. */
static layout snake(void)
{
    layout tiles = {0};
    for (unsigned i = 0; i < TILES; i++)
        tiles.node[i] = (uint8_t)(i / MESH_HEIGHT % 2 ? i ^ (MESH_HEIGHT - 1) : i);
    return tiles;
}

double mesh_place(const weighted_graph *traffic, const uint32_t *order, int64_t effort, rng *random,
                  uint8_t *cores)
{
    const double tile_heat = 0.2, core_heat = 0.15;
    mesh chip;
    uint8_t rank[SITES];
    for (uint32_t i = 0; i < traffic->count; i++)
        rank[order[i]] = (uint8_t)i;
    list_pairs(&chip);
    chip.now = snake();
    load_traffic(&chip, traffic, rank, 1);
    anneal(&chip, effort / 4, tile_heat, random);
    for (unsigned site = SITES; site-- > 0;)
        chip.now.node[site] = chip.now.node[site / CORES_PER_TILE] * CORES_PER_TILE + site % CORES_PER_TILE;
    load_traffic(&chip, traffic, rank, CORES_PER_TILE);
    anneal(&chip, effort - effort / 4, core_heat, random);
    for (unsigned site = 0; site < SITES; site++)
        if (chip.now.node[site] < traffic->count)
            cores[order[chip.now.node[site]]] = (uint8_t)site;
    return cost_of(traffic, cores);
}
