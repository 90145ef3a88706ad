/* Joins vertices into small groups: each group pairs with the nearest free group among its peers. */
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/cluster/sketch.h"

enum { CHOICES = 4, MOST_CANDIDATES = 64, FEWEST_GROUPS = 64 };

typedef struct choices {
    uint32_t group[CHOICES]; /* the nearest first; NO_NODE where there are too few */
} choices;

typedef struct pairing {
    const sketch *known;
    uint32_t count;
    uint32_t *group; /* per vertex */
    buckets members;
    point *centres;
    choices *chosen;
    uint32_t *mate, *favourite;
} pairing;

/* Ranks by distance, and then by the group, counted from `own` so that twins do not all choose the same. */
static uint64_t rank_of(const pairing *work, uint32_t own, uint32_t group)
{
    union {
        float value;
        uint32_t bits;
    } distance = {point_distance(&work->centres[own], &work->centres[group])};
    return (uint64_t)distance.bits << 32 | (group - own);
}

typedef struct candidates {
    uint32_t count, group[MOST_CANDIDATES];
} candidates;

static void list_candidates(const pairing *work, uint32_t own, candidates *list)
{
    uint32_t first = work->members.start[own], size = work->members.start[own + 1] - first;
    uint32_t each = MIN(PEERS, MOST_CANDIDATES / size), count = 0;
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t *peers = work->known->peers + (size_t)work->members.items[first + i] * PEERS;
        for (uint32_t k = 0; k < each; k++)
            list->group[count++] = work->known->pairings ? work->group[peers[k]] : peers[k];
    }
    list->count = count;
}

static choices choose(const pairing *work, uint32_t own, const candidates *list)
{
    uint64_t ranks[MOST_CANDIDATES];
    const uint32_t count = list->count;
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = rank_of(work, own, list->group[i]);
    /* The least rank above the last, with no branch to mispredict: lower ones wrap round. The group's own is
     * 0. */
    choices best;
    uint64_t last = 0;
    for (int choice = 0; choice < CHOICES; choice++) {
        uint64_t step = UINT64_MAX;
        for (uint32_t i = 0; i < count; i++)
            step = MIN(step, ranks[i] - last - 1);
        bool found = last + step + 1 > last;
        last = found ? last + step + 1 : last;
        best.group[choice] = found ? (uint32_t)last + own : NO_NODE;
    }
    return best;
}

static bool choose_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const pairing *work = context;
    /* In stages, so that the cache misses of many groups overlap. */
    enum { AT_ONCE = 16 };
    candidates lists[AT_ONCE];
    for (uint32_t first = block * BLOCK, end = block_end(block, work->count); first < end; first += AT_ONCE) {
        uint32_t count = MIN(AT_ONCE, end - first);
        for (uint32_t i = work->members.start[first]; i < work->members.start[first + count]; i++)
            __builtin_prefetch(work->known->peers + (size_t)work->members.items[i] * PEERS);
        for (uint32_t i = 0; i < count; i++)
            list_candidates(work, first + i, &lists[i]);
        for (uint32_t i = 0; i < count; i++) {
            for (uint32_t k = 0; i + 1 < count && k < lists[i + 1].count; k++)
                __builtin_prefetch(&work->centres[lists[i + 1].group[k]]);
            work->chosen[first + i] = choose(work, first + i, &lists[i]);
        }
    }
    return true;
}

static bool centre_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const pairing *work = context;
    for (uint32_t g = block * BLOCK; g < block_end(block, work->count); g++) {
        uint32_t first = work->members.start[g], end = work->members.start[g + 1];
        point centre = {0};
        for (uint32_t i = first; i < end; i++)
            point_add(&centre, &work->known->points[work->members.items[i]], 1.0F / (float)(end - first));
        work->centres[g] = centre;
    }
    return true;
}

/* Everyone's first choice is served before anyone's second. */
static void match(const pairing *work)
{
    memset(work->mate, 0xff, work->count * sizeof *work->mate);
    for (int rank = 0; rank < CHOICES; rank++)
        for (uint32_t g = 0; g < work->count; g++) {
            uint32_t other = work->chosen[g].group[rank];
            if (work->mate[g] == NO_NODE && other != NO_NODE && work->mate[other] == NO_NODE) {
                work->mate[g] = other;
                work->mate[other] = g;
            }
        }
    for (uint32_t g = 0; g < work->count; g++)
        work->favourite[g] = work->chosen[g].group[0];
}

static bool pair_all(pool *memory, sketch *known, pairing *work, const spk_job *job, spk_error *err)
{
    uint32_t vertices = known->graph.vertex_count;
    for (uint32_t v = 0; v < vertices; v++)
        work->group[v] = v;
    known->group_count[0] = work->count = vertices;
    while (known->pairings < MAX_PAIRINGS && work->count > FEWEST_GROUPS) {
        uint32_t *parent = known->parent[known->pairings] = POOL_NEW(memory, uint32_t, work->count);
        if (!parent)
            return fail_memory(err);
        buckets_fill(work->members, work->group, work->count, NULL, vertices);
        size_t blocks = divide_up(work->count, BLOCK);
        if (!job_for_each(job, "cluster", blocks, centre_block, work, err) ||
            !job_for_each(job, "cluster", blocks, choose_block, work, err))
            return false;
        match(work);
        work->count = number_pairs(work->count, work->mate, work->favourite, parent);
        known->group_count[++known->pairings] = work->count;
        for (uint32_t v = 0; v < vertices; v++)
            work->group[v] = parent[work->group[v]];
    }
    return true;
}

bool sketch_pair(pool *memory, sketch *known, const spk_job *job, spk_error *err)
{
    pool scratch = {0};
    size_t count = known->graph.vertex_count;
    pairing work = {.known = known,
                    .group = POOL_NEW(&scratch, uint32_t, count),
                    .members = {POOL_NEW(&scratch, uint32_t, count + 1), POOL_NEW(&scratch, uint32_t, count)},
                    .centres = POOL_NEW(&scratch, point, count),
                    .chosen = POOL_NEW(&scratch, choices, count),
                    .mate = POOL_NEW(&scratch, uint32_t, count),
                    .favourite = POOL_NEW(&scratch, uint32_t, count)};
    bool ok = scratch.failed ? fail_memory(err) : pair_all(memory, known, &work, job, err);
    pool_free(&scratch);
    pool_release(memory, known->points);
    known->points = NULL;
    return ok;
}
