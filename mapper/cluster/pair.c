/* Joins vertices into small groups: each group pairs with the nearest free group among its peers. */
#include <math.h>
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

static void consider(choices *best, float *distances, uint32_t group, float distance)
{
    for (int i = 0; i < CHOICES; i++)
        if (best->group[i] == group)
            return;
    int at = CHOICES - 1;
    for (; at > 0 && distance < distances[at - 1]; at--) {
        distances[at] = distances[at - 1];
        best->group[at] = best->group[at - 1];
    }
    distances[at] = distance;
    best->group[at] = group;
}

static choices choose(const pairing *work, uint32_t own)
{
    uint32_t candidates[MOST_CANDIDATES], count = 0;
    uint32_t first = work->members.start[own], size = work->members.start[own + 1] - first;
    uint32_t each = MIN(PEERS, MOST_CANDIDATES / size);
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t *peers = work->known->peers + (size_t)work->members.items[first + i] * PEERS;
        for (uint32_t k = 0; k < each; k++)
            candidates[count++] = work->group[peers[k]];
    }
    /* All distances first, so that their cache misses overlap. */
    float all[MOST_CANDIDATES], distances[CHOICES];
    for (uint32_t i = 0; i < count; i++)
        all[i] = point_distance(&work->centres[own], &work->centres[candidates[i]]);
    choices best;
    for (int i = 0; i < CHOICES; i++) {
        best.group[i] = NO_NODE;
        distances[i] = INFINITY;
    }
    for (uint32_t i = 0; i < count; i++)
        if (all[i] < distances[CHOICES - 1] && candidates[i] != own)
            consider(&best, distances, candidates[i], all[i]);
    return best;
}

static bool choose_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const pairing *work = context;
    for (uint32_t g = block * BLOCK; g < block_end(block, work->count); g++)
        work->chosen[g] = choose(work, g);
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
