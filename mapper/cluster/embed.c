/* Algebraic distance (Chen and Safro): each vertex starts at a random point, and moves a few times to the
 * mean of its nets. One pin says little about where a vertex belongs, but an average over all its nets says a
 * lot, and costs one vector addition per pin. */
#include "mapper/cluster/embed.h"

#include "base/error.h"
#include "base/job.h"

/* A dense net is a heavy one with many pins, such as a dense projection. Its pins would make random peers and
 * drown the other nets, so it gets a small share. It is cheapest if no part mixes its pins with other
 * vertices: where that outweighs the other nets, vertices in different dense nets are not each other's peers.
 */
enum { DENSE_WEIGHT = 32, DENSE_PINS = 512, TYPICAL_PART = 1024 };

/* The dense nets that one vertex is a pin of. */
typedef struct dense_nets {
    uint32_t hash; /* of their numbers */
    float share;
} dense_nets;

enum { STEPS = 3 };

typedef struct relaxation {
    const incidence *links;
    embedding *space;
    point *net_points; /* the mean of the pins, times the share */
    float *share;
    dense_nets *dense; /* per vertex; NULL if no net is dense */
} relaxation;

/* A net is paid for once, and again for each part that its pins fill. */
static float net_share(const hypergraph *graph, uint32_t net)
{
    return net_weight(graph, net) * (1.0F / (float)MAX(net_size(graph, net), 1) + 1.0F / TYPICAL_PART);
}

static bool set_shares(pool *scratch, relaxation *work)
{
    const hypergraph *graph = &work->links->graph;
    const float dense_share = 0.25F;
    for (uint32_t net = 0; net < graph->net_count; net++) {
        work->share[net] = net_share(graph, net);
        if (net_weight(graph, net) < DENSE_WEIGHT || net_size(graph, net) < DENSE_PINS)
            continue;
        if (!work->dense)
            work->dense = POOL_NEW(scratch, dense_nets, graph->vertex_count);
        if (!work->dense)
            return false;
        /* Nothing can be saved on a net that reaches everyone. */
        float uncovered = MAX(0, 1 - (float)net_size(graph, net) / (float)graph->vertex_count);
        for (uint32_t i = graph->net_start[net]; i < graph->net_start[net + 1]; i++) {
            work->dense[graph->pins[i]].hash += (uint32_t)hash_mix(0, net);
            work->dense[graph->pins[i]].share += uncovered * work->share[net];
        }
        work->share[net] = uncovered * MIN(work->share[net], dense_share);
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
    const relaxation *work = context;
    const hypergraph *graph = &work->links->graph;
    for (uint32_t net = block * BLOCK; net < block_end(block, graph->net_count); net++) {
        uint32_t size = net_size(graph, net);
        if (size > 1)
            work->net_points[net] = sum_points(work->space->points, graph->pins + graph->net_start[net], size,
                                               work->share[net] / (float)size);
    }
    return true;
}

static bool average_nets(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const relaxation *work = context;
    const incidence *links = work->links;
    const embedding *space = work->space;
    for (uint32_t v = block * BLOCK; v < block_end(block, links->graph.vertex_count); v++) {
        uint32_t first = links->first_net[v];
        if (space->degree[v] > 0)
            space->points[v] = sum_points(work->net_points, links->nets + first,
                                          links->first_net[v + 1] - first, 1 / space->degree[v]);
    }
    return true;
}

static bool start_vertices(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const relaxation *work = context;
    const incidence *links = work->links;
    const embedding *space = work->space;
    rng random = {hash_mix(1, block)};
    for (uint32_t v = block * BLOCK; v < block_end(block, links->graph.vertex_count); v++) {
        float degree = 0;
        for (uint32_t i = links->first_net[v]; i < links->first_net[v + 1]; i++)
            degree += work->share[links->nets[i]];
        space->degree[v] = degree;
        uint64_t bytes = rng_next(&random);
        for (int d = 0; d < DIMENSIONS; d++, bytes >>= 8)
            space->points[v].at[d] = (float)(bytes & 0xff) - 127.5F;
    }
    return true;
}

enum { PINS_PER_DRAW = 4, DRAWS = PEERS / PINS_PER_DRAW };
typedef struct pin_draw {
    const uint32_t *pins;
    uint32_t size, at;
} pin_draw;

/* Draws nets in proportion to their shares, by systematic sampling, and a place among the pins of each. */
static void draw_places(const relaxation *work, uint32_t v, rng *random, pin_draw *draws)
{
    const incidence *links = work->links;
    const embedding *space = work->space;
    uint32_t next = links->first_net[v], drawn[DRAWS];
    float step = space->degree[v] / DRAWS, ahead = step * (float)(rng_below(random, 255) + 1) / 256;
    for (int i = 0; i < DRAWS; i++, ahead += step) {
        while (ahead > 0 && next < links->first_net[v + 1])
            ahead -= work->share[links->nets[next++]];
        drawn[i] = links->nets[next - 1];
        __builtin_prefetch(&links->graph.net_start[drawn[i]]);
    }
    for (int i = 0; i < DRAWS; i++) {
        uint32_t size = net_size(&links->graph, drawn[i]);
        draws[i] =
            (pin_draw){links->graph.pins + links->graph.net_start[drawn[i]], size, rng_below(random, size)};
    }
}

/* A few pins from each place: they lie in one cache line. */
static void take_peers(const pin_draw *draws, uint32_t *peers)
{
    for (int i = 0; i < DRAWS; i++)
        for (uint32_t k = 0, at = draws[i].at; k < PINS_PER_DRAW;
             k++, at = at + 1 < draws[i].size ? at + 1 : 0)
            *peers++ = draws[i].pins[at];
}

static void drop_peers_of_other_dense_nets(const relaxation *work, uint32_t v)
{
    const float pays_from = 0.4F;
    uint32_t *peers = peers_of(work->space, v);
    for (int i = 0; i < PEERS; i++) {
        dense_nets own = work->dense[v], other = work->dense[peers[i]];
        if (own.hash != other.hash && MAX(own.share, other.share) > pays_from * work->space->degree[v])
            peers[i] = v;
    }
}

static bool draw_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const relaxation *work = context;
    const incidence *links = work->links;
    const embedding *space = work->space;
    rng random = {hash_mix(2, block)};
    /* All places first, so that the cache misses on their pins overlap. */
    pin_draw draws[BLOCK][DRAWS] = {0};
    const uint32_t first = block * BLOCK, end = block_end(block, links->graph.vertex_count);
    for (uint32_t v = first; v < end; v++)
        if (space->degree[v] > 0)
            draw_places(work, v, &random, draws[v - first]);
    for (uint32_t v = first; v < end; v++) {
        if (draws[v - first]->pins)
            take_peers(draws[v - first], peers_of(space, v));
        else
            for (int i = 0; i < PEERS; i++)
                peers_of(space, v)[i] = v;
        if (work->dense)
            drop_peers_of_other_dense_nets(work, v);
    }
    return true;
}

/* Moves the centre of the points to 0, to keep their precision, and returns their spread. */
static double centre_points(const embedding *space, uint32_t count)
{
    double sum[DIMENSIONS] = {0}, total = 0, spread = 0;
    for (uint32_t v = 0; v < count; v++) {
        total += space->degree[v];
        for (int d = 0; d < DIMENSIONS; d++)
            sum[d] += space->degree[v] * space->points[v].at[d];
    }
    point centre;
    for (int d = 0; d < DIMENSIONS; d++)
        centre.at[d] = total > 0 ? (float)(sum[d] / total) : 0;
    for (uint32_t v = 0; v < count; v++) {
        spread += space->degree[v] * squared_distance(&space->points[v], &centre);
        point_add(&space->points[v], &centre, -1);
    }
    return spread;
}

static bool relax(pool *memory, relaxation *work, const spk_job *job, spk_error *err)
{
    /* The points keep some spread if there is any structure. Random wiring with large nets averages them out
     * at once. */
    const double least_spread_kept = 1e-3;
    const incidence *links = work->links;
    embedding *space = work->space;
    size_t vertex_blocks = divide_up(links->graph.vertex_count, BLOCK);
    size_t net_blocks = divide_up(links->graph.net_count, BLOCK);
    if (!job_for_each(job, "cluster", vertex_blocks, start_vertices, work, err))
        return false;
    double spread = 0;
    for (int step = 0; step < STEPS; step++) {
        if (!job_for_each(job, "cluster", net_blocks, average_pins, work, err) ||
            !job_for_each(job, "cluster", vertex_blocks, average_nets, work, err))
            return false;
        double before = spread;
        spread = centre_points(space, links->graph.vertex_count);
        if (spread <= least_spread_kept * before)
            return true;
    }
    space->peers = POOL_NEW(memory, uint32_t, (size_t)links->graph.vertex_count * PEERS);
    return space->peers ? job_for_each(job, "cluster", vertex_blocks, draw_block, work, err)
                        : fail_memory(err);
}

bool embed(pool *memory, const incidence *links, embedding *space, const spk_job *job, spk_error *err)
{
    pool scratch = {0};
    relaxation work = {.links = links,
                       .space = space,
                       .net_points = POOL_NEW(&scratch, point, links->graph.net_count),
                       .share = POOL_NEW(&scratch, float, links->graph.net_count)};
    space->points = POOL_NEW(memory, point, links->graph.vertex_count);
    space->degree = POOL_NEW(memory, float, links->graph.vertex_count);
    bool ok = scratch.failed || memory->failed || !set_shares(&scratch, &work)
                  ? fail_memory(err)
                  : relax(memory, &work, job, err);
    pool_free(&scratch);
    return ok;
}
