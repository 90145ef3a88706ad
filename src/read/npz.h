/* NumPy's .npz format: a zip archive of .npy files. */
#ifndef READ_NPZ_H
#define READ_NPZ_H

#include <synpack/network.h>

#include "base/pool.h"

/* One of zeros is closed. */
typedef struct npz_file {
    struct zip *archive;
    char *path;
    uint64_t size;
} npz_file;

/* Closes the archive that was open. */
bool npz_open(npz_file *npz, const char *path, uint64_t size, spk_error *err);
/* key may be NULL if the archive holds only one array. */
bool npz_load(npz_file *npz, const char *key, pool *memory, spk_array *array, spk_error *err);
void npz_close(npz_file *npz);

#endif
