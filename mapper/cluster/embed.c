/* Gives each vertex a point by diffusing random numbers over the nets. One pin says little about where a
 * vertex belongs, but an average over all its nets says a lot, and costs one vector addition per pin. */
#include "base/error.h"
#include "base/job.h"
#include "mapper/cluster/sketch.h"

/* A blanket is a heavy net over many vertices, such as a dense projection. Its pins would make random peers
 * and drown the other nets, so it gets a small share. What it asks for is that parts do not mix vertices
 * under different blankets: where it is heavy enough for that to pay, such vertices are not each other's
 * peers. */
enum { BLANKET_WEIGHT = 32, BLANKET_PINS = 512, TYPICAL_PART = 1024 };
typedef struct blanket {
    uint32_t hash;
    float share;
} blanket;

enum { STEPS = 3 };

typedef struct diffusion {
    sketch *known;
    point *net_points; /* the mean of the pins, times the share */
    float *share;
    blanket *cover; /* per vertex; NULL if no net is a blanket */
} diffusion;

/* What each pin stands for of its net's cost. A net larger than a part is paid for once per part. */
static float net_share(const hypergraph *graph, uint32_t net)
{
    return net_weight(graph, net) * (1.0F / (float)MAX(net_size(graph, net), 1) + 1.0F / TYPICAL_PART);
}

static bool set_shares(pool *scratch, diffusion *work)
{
    const hypergraph *graph = &work->known->graph;
    const float blanket_share = 0.25F;
    for (uint32_t net = 0; net < graph->net_count; net++) {
        work->share[net] = net_share(graph, net);
        if (net_weight(graph, net) < BLANKET_WEIGHT || net_size(graph, net) < BLANKET_PINS)
            continue;
        if (!work->cover)
            work->cover = POOL_NEW(scratch, blanket, graph->vertex_count);
        if (!work->cover)
            return false;
        /* Nothing can be saved on a net that reaches everyone. */
        float uncovered = MAX(0, 1 - (float)net_size(graph, net) / (float)graph->vertex_count);
        for (uint32_t i = graph->net_start[net]; i < graph->net_start[net + 1]; i++) {
            work->cover[graph->pins[i]].hash += (uint32_t)hash_mix(0, net);
            work->cover[graph->pins[i]].share += uncovered * work->share[net];
        }
        work->share[net] = uncovered * MIN(work->share[net], blanket_share);
    }
    return true;
}

static point sum_points(const point *points, const uint32_t *which, uint32_t count, float scale)
{
    point even = {0}, odd = {0}, sum = {0};
    for (uint32_t i = 0; i + 1 < count; i += 2) {
        point_add(&even, &points[which[i]], 1);
        point_add(&odd, &points[which[i + 1]], 1);
    }
    if (count % 2)
        point_add(&even, &points[which[count - 1]], 1);
    point_add(&even, &odd, 1);
    point_add(&sum, &even, scale);
    return sum;
}

static bool average_pins(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const diffusion *work = context;
    const hypergraph *graph = &work->known->graph;
    for (uint32_t net = block * BLOCK; net < block_end(block, graph->net_count); net++) {
        uint32_t size = net_size(graph, net);
        if (size > 1)
            work->net_points[net] = sum_points(work->known->points, graph->pins + graph->net_start[net], size,
                                               work->share[net] / (float)size);
    }
    return true;
}

static bool average_nets(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const diffusion *work = context;
    const sketch *known = work->known;
    for (uint32_t v = block * BLOCK; v < block_end(block, known->graph.vertex_count); v++) {
        uint32_t first = known->first_net[v];
        if (known->strength[v] > 0)
            known->points[v] = sum_points(work->net_points, known->nets + first,
                                          known->first_net[v + 1] - first, 1 / known->strength[v]);
    }
    return true;
}

static bool start_vertices(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const diffusion *work = context;
    const sketch *known = work->known;
    rng random = {hash_mix(1, block)};
    for (uint32_t v = block * BLOCK; v < block_end(block, known->graph.vertex_count); v++) {
        float strength = 0;
        for (uint32_t i = known->first_net[v]; i < known->first_net[v + 1]; i++)
            strength += work->share[known->nets[i]];
        known->strength[v] = strength;
        uint64_t bytes = rng_next(&random);
        for (int d = 0; d < DIMENSIONS; d++, bytes >>= 8)
            known->points[v].at[d] = (float)(bytes & 0xff) - 127.5F;
    }
    return true;
}

enum { PINS_PER_DRAW = 4, DRAWS = PEERS / PINS_PER_DRAW };
typedef struct draw {
    const uint32_t *pins;
    uint32_t size, at;
} draw;

/* Draws nets at even steps through the shares, and a place among the pins of each. */
static void draw_places(const diffusion *work, uint32_t v, rng *random, draw *draws)
{
    const sketch *known = work->known;
    uint32_t next = known->first_net[v], drawn[DRAWS];
    float step = known->strength[v] / DRAWS, ahead = step * (float)(rng_below(random, 255) + 1) / 256;
    for (int i = 0; i < DRAWS; i++, ahead += step) {
        while (ahead > 0 && next < known->first_net[v + 1])
            ahead -= work->share[known->nets[next++]];
        drawn[i] = known->nets[next - 1];
        __builtin_prefetch(&known->graph.net_start[drawn[i]]);
    }
    for (int i = 0; i < DRAWS; i++) {
        uint32_t size = net_size(&known->graph, drawn[i]);
        draws[i] =
            (draw){known->graph.pins + known->graph.net_start[drawn[i]], size, rng_below(random, size)};
    }
}

/* A few pins from each place: they lie in one cache line. */
static void take_peers(const draw *draws, uint32_t *peers)
{
    for (int i = 0; i < DRAWS; i++)
        for (uint32_t k = 0, at = draws[i].at; k < PINS_PER_DRAW;
             k++, at = at + 1 < draws[i].size ? at + 1 : 0)
            *peers++ = draws[i].pins[at];
}

static void drop_strangers(const diffusion *work, uint32_t v)
{
    const float pays_from = 0.4F;
    uint32_t *peers = work->known->peers + (size_t)v * PEERS;
    for (int i = 0; i < PEERS; i++) {
        blanket own = work->cover[v], other = work->cover[peers[i]];
        if (own.hash != other.hash && MAX(own.share, other.share) > pays_from * work->known->strength[v])
            peers[i] = v;
    }
}

static bool draw_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const diffusion *work = context;
    const sketch *known = work->known;
    rng random = {hash_mix(2, block)};
    /* All places first, so that the cache misses on their pins overlap. */
    draw draws[BLOCK][DRAWS] = {0};
    const uint32_t first = block * BLOCK, end = block_end(block, known->graph.vertex_count);
    for (uint32_t v = first; v < end; v++)
        if (known->strength[v] > 0)
            draw_places(work, v, &random, draws[v - first]);
    for (uint32_t v = first; v < end; v++) {
        if (draws[v - first]->pins)
            take_peers(draws[v - first], known->peers + (size_t)v * PEERS);
        else
            for (int i = 0; i < PEERS; i++)
                known->peers[(size_t)v * PEERS + i] = v;
        if (work->cover)
            drop_strangers(work, v);
    }
    return true;
}

/* Moves the centre of the points to 0, to keep their precision, and returns their spread. */
static double centre_points(const sketch *known)
{
    uint32_t count = known->graph.vertex_count;
    double sum[DIMENSIONS] = {0}, total = 0, spread = 0;
    for (uint32_t v = 0; v < count; v++) {
        total += known->strength[v];
        for (int d = 0; d < DIMENSIONS; d++)
            sum[d] += known->strength[v] * known->points[v].at[d];
    }
    point centre;
    for (int d = 0; d < DIMENSIONS; d++)
        centre.at[d] = total > 0 ? (float)(sum[d] / total) : 0;
    for (uint32_t v = 0; v < count; v++) {
        spread += known->strength[v] * point_distance(&known->points[v], &centre);
        point_add(&known->points[v], &centre, -1);
    }
    return spread;
}

static bool diffuse(pool *memory, diffusion *work, const spk_job *job, spk_error *err)
{
    /* Any structure survives a step. Random wiring with large nets averages out at once. */
    const double least_survival = 1e-3;
    sketch *known = work->known;
    size_t vertex_blocks = divide_up(known->graph.vertex_count, BLOCK);
    size_t net_blocks = divide_up(known->graph.net_count, BLOCK);
    if (!job_for_each(job, "cluster", vertex_blocks, start_vertices, work, err))
        return false;
    double spread = 0;
    for (int step = 0; step < STEPS; step++) {
        if (!job_for_each(job, "cluster", net_blocks, average_pins, work, err) ||
            !job_for_each(job, "cluster", vertex_blocks, average_nets, work, err))
            return false;
        double before = spread;
        spread = centre_points(known);
        if (spread <= least_survival * before)
            return true;
    }
    known->structured = true;
    known->peers = POOL_NEW(memory, uint32_t, (size_t)known->graph.vertex_count * PEERS);
    return known->peers ? job_for_each(job, "cluster", vertex_blocks, draw_block, work, err)
                        : fail_memory(err);
}

bool sketch_embed(pool *memory, sketch *known, const spk_job *job, spk_error *err)
{
    pool scratch = {0};
    diffusion work = {.known = known,
                      .net_points = POOL_NEW(&scratch, point, known->graph.net_count),
                      .share = POOL_NEW(&scratch, float, known->graph.net_count)};
    known->points = POOL_NEW(memory, point, known->graph.vertex_count);
    known->strength = POOL_NEW(memory, float, known->graph.vertex_count);
    bool ok = scratch.failed || memory->failed || !set_shares(&scratch, &work)
                  ? fail_memory(err)
                  : diffuse(memory, &work, job, err);
    pool_free(&scratch);
    return ok;
}
