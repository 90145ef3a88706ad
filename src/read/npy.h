/* NumPy's .npy format. */
#ifndef READ_NPY_H
#define READ_NPY_H

#include <synpack/network.h>

#include "base/pool.h"

enum { NPY_HEAD_BYTES = 10240 };

/* Checks a file's header against the file's size. Reads at most NPY_HEAD_BYTES. */
bool npy_check_head(const void *head, size_t file_size, spk_error *err);
/* Gives a view into the bytes if they are as an spk_array wants them, or else of a copy in memory. */
bool npy_parse(const void *bytes, size_t size, pool *memory, spk_array *array, spk_error *err);

typedef struct npy_header {
    char bytes[384];
    size_t size;
} npy_header;

/* What stands before the array's data in its file. */
npy_header npy_header_for(const spk_array *array);

#endif
