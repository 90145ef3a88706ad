/* The arrays of a network file, from when they are loaded until the builder has copied them. */
#ifndef READ_ARRAY_STORE_H
#define READ_ARRAY_STORE_H

#include <synpack/network.h>

#include "base/pool.h"

typedef struct file_mapping {
    void *bytes;
    size_t size;
} file_mapping;

/* One of zeros is empty. */
typedef struct array_store {
    pool memory;
    VEC(file_mapping) mappings;
    struct zip *archive; /* the last one stays open, as it often holds every array */
    char *archive_path;
    uint64_t archive_size;
} array_store;

/* Loads a .npy file, or one array of a .npz file. key may be NULL if the file holds only one. */
bool array_store_load(array_store *store, const char *path, const char *key, spk_array *array,
                      spk_error *err);
/* Frees every array. */
void array_store_clear(array_store *store);
void array_store_close(array_store *store);

#endif
