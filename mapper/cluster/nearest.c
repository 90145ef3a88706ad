#include "mapper/cluster/nearest.h"

#include "base/error.h"
#include "base/job.h"

enum { MOST_MATCHINGS = 5, FEWEST_NODES = 64 };
enum { NEAREST = 4, MOST_CANDIDATES = 64 };

typedef struct nearest_search {
    const embedding *space;
    const uint32_t *node_of; /* per vertex; NULL on level 0, where the two are the same */
    buckets members;         /* the vertices of each node */
    point *centres;
    /* In graph k, each node has one arc, to its k-th nearest; of weight 0 if it has too few candidates. So
     * all first choices are served before any second. */
    weighted_graph graphs[NEAREST];
} nearest_search;

typedef struct candidates {
    uint32_t count, node[MOST_CANDIDATES];
} candidates;

static void list_candidates(const nearest_search *work, uint32_t own, candidates *list)
{
    uint32_t first = work->members.start[own], size = work->members.start[own + 1] - first;
    uint32_t each = MIN(PEERS, MOST_CANDIDATES / size), count = 0;
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t *peers = peers_of(work->space, work->members.items[first + i]);
        for (uint32_t k = 0; k < each; k++)
            list->node[count++] = work->node_of ? work->node_of[peers[k]] : peers[k];
    }
    list->count = count;
}

/* Sorts by distance, then by number. That is counted from `own`, so that nodes at one point do not all choose
 * the same, and `own` itself has the key 0. */
static uint64_t sort_key(const nearest_search *work, uint32_t own, uint32_t node)
{
    union {
        float value;
        uint32_t bits;
    } distance = {squared_distance(&work->centres[own], &work->centres[node])};
    return (uint64_t)distance.bits << 32 | (node - own);
}

static void link_nearest(const nearest_search *work, uint32_t own, const candidates *list)
{
    uint64_t keys[MOST_CANDIDATES], last = 0;
    const uint32_t count = list->count;
    for (uint32_t i = 0; i < count; i++)
        keys[i] = sort_key(work, own, list->node[i]);
    for (int rank = 0; rank < NEAREST; rank++) {
        /* The least key above the last, with no branch to mispredict: the others wrap round. */
        uint64_t step = UINT64_MAX;
        for (uint32_t i = 0; i < count; i++)
            step = MIN(step, keys[i] - last - 1);
        bool found = last + step + 1 > last;
        last = found ? last + step + 1 : last;
        work->graphs[rank].arcs[own] = (arc){(uint32_t)last + own, found};
    }
}

static bool link_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const nearest_search *work = context;
    /* In stages, so that the cache misses of many nodes overlap. */
    enum { AT_ONCE = 16 };
    candidates lists[AT_ONCE];
    for (uint32_t first = block * BLOCK, end = block_end(block, work->graphs->count); first < end;
         first += AT_ONCE) {
        uint32_t count = MIN(AT_ONCE, end - first);
        for (uint32_t i = work->members.start[first]; i < work->members.start[first + count]; i++)
            __builtin_prefetch(peers_of(work->space, work->members.items[i]));
        for (uint32_t i = 0; i < count; i++)
            list_candidates(work, first + i, &lists[i]);
        for (uint32_t i = 0; i < count; i++) {
            for (uint32_t k = 0; i + 1 < count && k < lists[i + 1].count; k++)
                __builtin_prefetch(&work->centres[lists[i + 1].node[k]]);
            link_nearest(work, first + i, &lists[i]);
        }
    }
    return true;
}

static bool centre_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const nearest_search *work = context;
    for (uint32_t node = block * BLOCK; node < block_end(block, work->graphs->count); node++) {
        uint32_t first = work->members.start[node], end = work->members.start[node + 1];
        point centre = {0};
        for (uint32_t i = first; i < end; i++)
            point_add(&centre, &work->space->points[work->members.items[i]], 1.0F / (float)(end - first));
        work->centres[node] = centre;
    }
    return true;
}

bool coarsen_by_distance(pool *memory, const embedding *space, uint32_t vertices, hierarchy *tree,
                         const spk_job *job, spk_error *err)
{
    pool scratch = {0};
    const size_t count = vertices;
    uint32_t *node_of = POOL_NEW(&scratch, uint32_t, count);
    nearest_search work = {
        .space = space,
        .members = {POOL_NEW(&scratch, uint32_t, count + 1), POOL_NEW(&scratch, uint32_t, count)},
        .centres = POOL_NEW(&scratch, point, count)};
    size_t *start = POOL_NEW(&scratch, size_t, count + 1);
    for (int rank = 0; rank < NEAREST; rank++)
        work.graphs[rank] = (weighted_graph){vertices, start, POOL_NEW(&scratch, arc, count), NULL};
    bool ok = !scratch.failed || fail_memory(err);
    for (uint32_t v = 0; ok && v < vertices; v++) {
        node_of[v] = v;
        start[v + 1] = v + 1;
    }
    *tree = (hierarchy){.depth = 1, .levels[0].count = vertices};
    for (uint32_t level = 0; ok && level < MOST_MATCHINGS && work.graphs->count > FEWEST_NODES; level++) {
        size_t blocks = divide_up(work.graphs->count, BLOCK);
        buckets_fill(work.members, node_of, work.graphs->count, NULL, vertices);
        ok = job_for_each(job, "cluster", blocks, centre_block, &work, err) &&
             job_for_each(job, "cluster", blocks, link_block, &work, err) &&
             (hierarchy_add_level(memory, tree, work.graphs, NEAREST, NULL) || fail_memory(err));
        for (uint32_t v = 0; ok && v < vertices; v++)
            node_of[v] = tree->parent[level][node_of[v]];
        work.node_of = node_of;
        for (int rank = 0; rank < NEAREST; rank++)
            work.graphs[rank].count = tree->levels[level + 1].count;
    }
    pool_free(&scratch);
    return ok;
}
