/* NumPy's .npy format. */
#ifndef READ_NPY_H
#define READ_NPY_H

#include <synpack/network.h>

#include "base/pool.h"

enum { NPY_HEAD_BYTES = 10240 };

/* Reads at most NPY_HEAD_BYTES, checks them against the file's size, and gives the array without its data.
 * plain_offset is where the elements start, or 0 if they are not stored as an spk_array wants them. */
bool npy_parse_head(const void *head, size_t file_size, spk_array *array, size_t *plain_offset,
                    spk_error *err);
/* Gives a view into the bytes if they are as an spk_array wants them, or else of a copy in memory. */
bool npy_parse(const void *bytes, size_t size, pool *memory, spk_array *array, spk_error *err);

typedef struct npy_header {
    char bytes[384];
    size_t size;
} npy_header;

/* What stands before the array's data in its file. */
npy_header npy_header_for(const spk_array *array);

#endif
