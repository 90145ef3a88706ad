/* Simulated annealing (Kirkpatrick et al.) by swaps, first of whole tiles and then of single cores. A
 * message's hops are the borders between columns and between rows that it crosses, so each node keeps what it
 * would lose by crossing each border. A swap is then priced in constant time, and one that is accepted costs
 * a vector addition per border. */
#include "mapper/place/mesh.h"

#include <string.h>

#include "mapper/graph/partition.h"

enum { MOST_PAIRS = 4 * MOST_CHIP_CORES };
enum { TOTAL_WEIGHT = 1 << 26 }; /* whole numbers gather no rounding errors, and no loss overflows */
enum { AT_ONCE = 16 };           /* nodes of a row, in one vector addition */

/* Two tiles that touch at a side or a corner. The way from the first crosses border[0] upwards, and border[1]
 * upwards (1), downwards (-1) or not at all (0). */
typedef struct tile_pair {
    uint8_t from, to, border[2];
    int8_t second_way, hops;
} tile_pair;

typedef struct arrangement {
    uint8_t node[MOST_CHIP_CORES]; /* by site */
    int64_t loss;                  /* since the start */
} arrangement;

/* A node is a core, or at first a tile's worth of them. Nodes from `count` on stand for empty sites. */
typedef struct mesh_annealing {
    const spk_chip *chip;
    const chip_members *members;
    const uint32_t *order; /* a node's member */
    uint32_t tiles, borders;
    size_t row;      /* the length of a row of the next two matrices, which have a column for each node */
    int32_t *weight; /* by node, doubled: a neighbour that crosses a border leaves one side for the other */
    int32_t *upward_loss; /* by border: a node's weight below it, less its weight above */
    uint32_t count, tile_sites, pair_count;
    bool restricted; /* the nodes are single cores, and keep to their sites */
    float mean_degree;
    arrangement now;
    tile_pair pairs[MOST_PAIRS];
} mesh_annealing;

static bool is_below(const spk_chip *chip, unsigned tile, uint32_t border)
{
    const int column_borders = (int)chip->mesh_width - 1;
    return (int)border < column_borders ? tile_x(chip, tile) <= (int)border
                                        : tile_y(chip, tile) <= (int)border - column_borders;
}

static bool tiles_touch(const spk_chip *chip, unsigned a, unsigned b)
{
    return abs(tile_x(chip, a) - tile_x(chip, b)) <= 1 && abs(tile_y(chip, a) - tile_y(chip, b)) <= 1;
}

static void list_pairs(mesh_annealing *work)
{
    const spk_chip *chip = work->chip;
    for (unsigned from = 0; from < work->tiles; from++)
        for (unsigned to = from + 1; to < work->tiles; to++) {
            if (!tiles_touch(chip, from, to))
                continue;
            tile_pair pair = {.from = from, .to = to};
            for (uint32_t border = 0; border < work->borders; border++)
                if (is_below(chip, from, border) != is_below(chip, to, border))
                    pair.border[pair.hops++] = border;
            if (pair.hops == 2)
                pair.second_way = is_below(chip, from, pair.border[1]) ? 1 : -1;
            work->pairs[work->pair_count++] = pair;
        }
}

/* Node `up` crosses the border upwards, and `down` downwards. */
static void cross(mesh_annealing *work, unsigned border, unsigned up, unsigned down)
{
    int32_t *restrict loss = work->upward_loss + border * work->row;
    const int32_t *restrict leaving = work->weight + up * work->row, *restrict coming =
                                                                         work->weight + down * work->row;
    for (size_t first = 0, count = work->count; first < count; first += AT_ONCE)
#pragma omp simd
        for (size_t v = first; v < first + AT_ONCE; v++)
            loss[v] += coming[v] - leaving[v];
}

static bool may_take(const mesh_annealing *work, unsigned node, unsigned site)
{
    return node >= work->count || member_may_take(work->members, work->order[node], site);
}

/* Offers each node of one tile a partner in the other. Returns how many swaps it made. */
static unsigned try_pair(mesh_annealing *work, tile_pair pair, float temperature, uint64_t bits)
{
    const size_t row = work->row;
    const unsigned sites = work->tile_sites, turn = (unsigned)((bits >> 32) * sites >> 32);
    uint8_t *here = work->now.node + (size_t)pair.from * sites,
            *there = work->now.node + (size_t)pair.to * sites;
    const int32_t *first = work->upward_loss + pair.border[0] * row,
                  *second = work->upward_loss + pair.border[1] * row, *weight = work->weight;
    const int32_t tolerated = (int32_t)(temperature * tolerated_loss((uint32_t)bits));
    unsigned swaps = 0;
    for (unsigned i = 0; i < sites; i++) {
        unsigned k = i + turn < sites ? i + turn : i + turn - sites, v = here[i], other = there[k];
        int32_t loss = first[v] - first[other] + pair.second_way * (second[v] - second[other]) +
                       pair.hops * weight[v * row + other];
        if (loss >= tolerated || MIN(v, other) >= work->count)
            continue;
        if (work->restricted &&
            !(may_take(work, v, pair.to * sites + k) && may_take(work, other, pair.from * sites + i)))
            continue;
        cross(work, pair.border[0], v, other);
        if (pair.second_way)
            cross(work, pair.border[1], pair.second_way > 0 ? v : other, pair.second_way > 0 ? other : v);
        here[i] = other;
        there[k] = v;
        work->now.loss += loss;
        swaps++;
    }
    return swaps;
}

/* A swap that is made takes more effort than one that is only tried. Ends on the best arrangement that a
 * sweep left. */
static void anneal(mesh_annealing *work, int64_t effort, double heat, rng *random)
{
    const int64_t swap_effort = 8 + work->count / 8, pair_effort = 2 + work->tile_sites;
    const double frozen_share = 0.05;
    arrangement best = work->now;
    for (int64_t left = effort; left > 0 && work->pair_count;) {
        double warmth = MAX(0, (double)left / (double)effort - frozen_share);
        float temperature = (float)(heat * work->mean_degree * warmth);
        for (uint32_t i = 0; i < work->pair_count; i++)
            left -= pair_effort + swap_effort * try_pair(work, work->pairs[i], temperature, rng_next(random));
        if (work->now.loss < best.loss)
            best = work->now;
    }
    work->now = best;
}

static void count_losses(mesh_annealing *work)
{
    memset(work->upward_loss, 0, work->borders * work->row * sizeof *work->upward_loss);
    for (unsigned tile = 0; tile < work->tiles; tile++) {
        int32_t to_tile[MOST_CHIP_CORES] = {0};
        for (unsigned site = tile * work->tile_sites; site < (tile + 1) * work->tile_sites; site++)
            for (unsigned v = 0; v < work->count; v++)
                to_tile[v] += work->weight[work->now.node[site] * work->row + v] / 2;
        for (uint32_t border = 0; border < work->borders; border++) {
            bool below = is_below(work->chip, tile, border);
            for (unsigned v = 0; v < work->count; v++)
                work->upward_loss[border * work->row + v] += below ? to_tile[v] : -to_tile[v];
        }
    }
}

/* With `tile_sites` nodes to a tile, each stands for a run of cores in the order of `rank`. */
static void load_traffic(mesh_annealing *work, const weighted_graph *traffic, const uint8_t *rank,
                         unsigned tile_sites)
{
    unsigned node_cores = work->chip->cores_per_tile / tile_sites;
    uint8_t node_of[MOST_CHIP_CORES];
    for (uint32_t core = 0; core < traffic->count; core++)
        node_of[core] = (uint8_t)(rank[core] / node_cores);
    work->tile_sites = tile_sites;
    work->count = (uint32_t)divide_up(traffic->count, node_cores);
    memset(work->weight, 0, work->row * work->tiles * tile_sites * sizeof *work->weight);
    double total = 1;
    for (size_t a = 0; a < traffic->start[traffic->count]; a++)
        total += traffic->arcs[a].weight;
    int32_t between = 0;
    for (uint32_t core = 0; core < traffic->count; core++)
        for (size_t a = traffic->start[core]; a < traffic->start[core + 1]; a++) {
            unsigned v = node_of[core], other = node_of[traffic->arcs[a].to];
            int32_t weight = v == other ? 0 : 1 + (int32_t)(traffic->arcs[a].weight * (TOTAL_WEIGHT / total));
            work->weight[v * work->row + other] += 2 * weight;
            between += weight;
        }
    work->mean_degree = (float)between / (float)work->count;
    count_losses(work);
}

static double cost_of(const spk_chip *chip, const weighted_graph *traffic, const uint8_t *cores)
{
    int x[MOST_CHIP_CORES], y[MOST_CHIP_CORES];
    for (uint32_t core = 0; core < traffic->count; core++) {
        x[core] = tile_x(chip, tile_of(chip, cores[core]));
        y[core] = tile_y(chip, tile_of(chip, cores[core]));
    }
    double cost = 0;
    for (uint32_t core = 0; core < traffic->count; core++)
        for (const arc *a = traffic->arcs + traffic->start[core];
             a < traffic->arcs + traffic->start[core + 1]; a++)
            cost += (double)a->weight * (abs(x[core] - x[a->to]) + abs(y[core] - y[a->to]));
    return cost / 2;
}

/* Up one column and down the next. */
static arrangement snake(const spk_chip *chip)
{
    arrangement tiles = {0};
    for (unsigned i = 0; i < chip_tiles(chip); i++)
        tiles.node[i] = (uint8_t)(tile_x(chip, i) % 2 ? i + chip->mesh_height - 1 - 2 * tile_y(chip, i) : i);
    return tiles;
}

static void swap_sites(arrangement *of, unsigned a, unsigned b)
{
    uint8_t node = of->node[a];
    of->node[a] = of->node[b];
    of->node[b] = node;
}

static unsigned nearest_vacancy(const mesh_annealing *work, unsigned from)
{
    unsigned nearest = from, fewest = UINT32_MAX;
    for (unsigned site = 0; site < chip_cores(work->chip); site++) {
        if (work->now.node[site] >= work->members->count &&
            member_may_take(work->members, work->order[work->now.node[from]], site) &&
            mesh_hops(work->chip, from, site) < fewest) {
            nearest = site;
            fewest = mesh_hops(work->chip, from, site);
        }
    }
    return nearest;
}

/* Tiles were placed without regard to closed sites. Now confined cores go to sites that are known to serve,
 * and any other on a dead one to the nearest vacancy. */
static void obey_restrictions(mesh_annealing *work, const uint8_t *rank)
{
    const chip_members *members = work->members;
    const uint8_t *node = work->now.node;
    for (uint32_t i = 0; i < members->count; i++)
        if (members->confined[i])
            swap_sites(&work->now, members->possible[i],
                       (unsigned)((const uint8_t *)memchr(node, rank[i], chip_cores(work->chip)) - node));
    for (unsigned site = 0; site < chip_cores(work->chip); site++)
        if (node[site] < members->count && !member_may_take(members, work->order[node[site]], site))
            swap_sites(&work->now, site, nearest_vacancy(work, site));
}

static void place_nodes(mesh_annealing *work, const weighted_graph *traffic, int64_t effort, rng *random)
{
    const double tile_heat = 0.2, core_heat = 0.15;
    const unsigned per_tile = work->chip->cores_per_tile;
    uint8_t rank[MOST_CHIP_CORES] = {0};
    for (uint32_t i = 0; i < traffic->count; i++)
        rank[work->order[i]] = (uint8_t)i;
    list_pairs(work);
    work->now = snake(work->chip);
    load_traffic(work, traffic, rank, 1);
    anneal(work, effort / 4, tile_heat, random);
    for (unsigned site = chip_cores(work->chip); site-- > 0;)
        work->now.node[site] = work->now.node[site / per_tile] * per_tile + site % per_tile;
    if ((work->restricted = work->members->restricted))
        obey_restrictions(work, rank);
    load_traffic(work, traffic, rank, per_tile);
    anneal(work, effort - effort / 4, core_heat, random);
}

bool mesh_place(const chip_members *members, const weighted_graph *traffic, const uint32_t *order,
                int64_t effort, rng *random, uint8_t *cores, double *cost)
{
    const spk_chip *chip = members->chip;
    pool memory = {0};
    mesh_annealing work = {.chip = chip,
                           .members = members,
                           .order = order,
                           .tiles = chip_tiles(chip),
                           .borders = chip->mesh_width + chip->mesh_height - 2,
                           .row = divide_up(chip_cores(chip), AT_ONCE) * AT_ONCE};
    work.weight = POOL_NEW(&memory, int32_t, work.row * (chip_cores(chip) + work.borders));
    if (!work.weight)
        return false;
    work.upward_loss = work.weight + work.row * chip_cores(chip);
    place_nodes(&work, traffic, effort, random);
    for (unsigned site = 0; site < chip_cores(chip); site++)
        if (work.now.node[site] < traffic->count)
            cores[order[work.now.node[site]]] = (uint8_t)site;
    *cost = cost_of(chip, traffic, cores);
    pool_free(&memory);
    return true;
}
