#include "mapper/graph/transpose.h"

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"

/* A slice must be worth a thread, and worth its counter for each column. */
enum { MOST_SLICES = 8, LEAST_ENTRIES = 1 << 16, ENTRIES_PER_COUNTER = 16 };

typedef struct transposition {
    sparse_matrix matrix;
    size_t slices;
    uint32_t *next; /* by slice, then column */
    void *entries;
} transposition;

static bool scatter_slice(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const transposition *work = context;
    matrix_slice slice = {index, work->slices, work->next + index * work->matrix.columns, work->entries};
    work->matrix.scatter(work->matrix.context, slice);
    return true;
}

/* Turns each count into the place of its first entry, and returns the total. */
static uint32_t sum_counts(const transposition *work, uint32_t *start)
{
    const size_t columns = work->matrix.columns;
    uint32_t total = 0;
    for (size_t column = 0; column < columns; column++) {
        for (size_t i = column; i < work->slices * columns; i += columns) {
            uint32_t count = work->next[i];
            work->next[i] = total;
            total += count;
        }
        start[column + 1] = total;
    }
    return total;
}

void *transpose(pool *owner, sparse_matrix matrix, uint32_t **start, const spk_job *job, const char *stage,
                spk_error *err)
{
    const size_t columns = matrix.columns;
    size_t slices =
        MIN(MOST_SLICES, 1 + matrix.most_entries / MAX(LEAST_ENTRIES, ENTRIES_PER_COUNTER * columns));
    slices += slices > 1 && slices % 2; /* an even number suits two threads */
    transposition work = {matrix, slices, POOL_NEW(owner, uint32_t, slices * columns), NULL};
    *start = POOL_NEW(owner, uint32_t, columns + 1);
    bool ok = ((work.next && *start) || fail_memory(err)) &&
              job_for_each(job, stage, slices, scatter_slice, &work, err) &&
              ((work.entries = pool_alloc(owner, sum_counts(&work, *start), matrix.entry_size)) ||
               fail_memory(err)) &&
              job_for_each(job, stage, slices, scatter_slice, &work, err);
    pool_release(owner, work.next);
    return ok ? work.entries : NULL;
}
