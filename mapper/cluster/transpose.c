/* From the pins of each net to the nets of each vertex: a counting sort, with a range of nets per thread. */
#include "base/error.h"
#include "base/job.h"
#include "mapper/cluster/sketch.h"

enum { MAX_RANGES = 8, PINS_PER_RANGE = 1 << 17 };

typedef struct transposition {
    sketch *known;
    uint32_t first_net[MAX_RANGES + 1];
    uint32_t *cursor[MAX_RANGES]; /* per vertex */
} transposition;

static bool visit_range(void *context, size_t range, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const transposition *work = context;
    const hypergraph *graph = &work->known->graph;
    uint32_t *cursor = work->cursor[range], *nets = work->known->nets;
    for (uint32_t net = work->first_net[range]; net < work->first_net[range + 1]; net++) {
        if (net_size(graph, net) < 2)
            continue;
        for (uint32_t i = graph->net_start[net], end = graph->net_start[net + 1]; i < end; i++) {
            uint32_t place = cursor[graph->pins[i]]++;
            if (nets)
                nets[place] = net;
        }
    }
    return true;
}

static bool transpose(pool *memory, pool *scratch, sketch *known, const spk_job *job, spk_error *err)
{
    const hypergraph *graph = &known->graph;
    uint64_t pins = graph->net_count ? graph->net_start[graph->net_count] : 0;
    uint32_t ranges = (uint32_t)MIN(pins / PINS_PER_RANGE + 1, (uint64_t)MIN(job_threads(job), MAX_RANGES));
    transposition work = {.known = known};
    for (uint32_t range = 0, net = 0; range < ranges; range++) {
        while (net < graph->net_count && graph->net_start[net] < pins * (range + 1) / ranges)
            net++;
        work.first_net[range + 1] = net;
        work.cursor[range] = POOL_NEW(scratch, uint32_t, graph->vertex_count);
    }
    known->first_net = POOL_NEW(memory, uint32_t, (size_t)graph->vertex_count + 1);
    if (scratch->failed || memory->failed)
        return fail_memory(err);
    if (!job_for_each(job, "cluster", ranges, visit_range, &work, err))
        return false;
    uint32_t place = 0;
    for (uint32_t v = 0; v < graph->vertex_count; v++) {
        for (uint32_t range = 0; range < ranges; range++) {
            uint32_t count = work.cursor[range][v];
            work.cursor[range][v] = place;
            place += count;
        }
        known->first_net[v + 1] = place;
    }
    known->nets = POOL_NEW(memory, uint32_t, place);
    return known->nets ? job_for_each(job, "cluster", ranges, visit_range, &work, err) : fail_memory(err);
}

bool sketch_list_nets(pool *memory, sketch *known, const spk_job *job, spk_error *err)
{
    pool scratch = {0};
    bool ok = transpose(memory, &scratch, known, job, err);
    pool_free(&scratch);
    return ok;
}
