/* Transposing a sparse matrix in parallel: a counting sort of its entries by column, in which each slice of
 * the rows has counters of its own. The slices do not depend on the threads, so neither does the result. */
#ifndef MAPPER_GRAPH_TRANSPOSE_H
#define MAPPER_GRAPH_TRANSPOSE_H

#include <synpack/base.h>

#include "base/pool.h"

typedef struct matrix_slice {
    uint64_t index, count; /* of the slices */
    uint32_t *next;        /* by column */
    void *entries;         /* NULL while they are only counted */
} matrix_slice;

/* The slice has the rows from slice_edge(slice, rows, 0) up to slice_edge(slice, rows, 1). */
static inline uint32_t slice_edge(matrix_slice slice, uint32_t rows, unsigned edge)
{
    return (uint32_t)(rows * (slice.index + edge) / slice.count);
}

typedef struct sparse_matrix {
    uint32_t columns, most_entries;
    size_t entry_size; /* in the transpose */
    /* Takes the place next[column]++ for each entry of the slice, and writes it there if there are entries.
     */
    void (*scatter)(const void *context, matrix_slice slice);
    const void *context;
} sparse_matrix;

/* Returns the entries, or NULL. Those of column c lie from (*start)[c] up to (*start)[c + 1]. */
void *transpose(pool *owner, sparse_matrix matrix, uint32_t **start, const spk_job *job, const char *stage,
                spk_error *err);

#endif
