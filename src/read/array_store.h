/* The arrays of a network file, from when they are loaded until the builder has copied them. */
#ifndef READ_ARRAY_STORE_H
#define READ_ARRAY_STORE_H

#include "base/seekable.h"
#include "network/array.h"
#include "read/npz.h"

/* An array that is still in its file. The data of its spk_array points here. */
typedef struct fed_array {
    seekable file;
    size_t offset; /* of its elements */
    struct fed_array *next;
} fed_array;

/* One of zeros is empty. */
typedef struct array_store {
    pool memory;
    bool feeding;
    fed_array *fed;
    npz_file npz; /* the last one stays open, as it often holds every array */
} array_store;

/* Loads a .npy file, or one array of a .npz file. key may be NULL if the file holds only one. */
bool array_store_load(array_store *store, const char *path, const char *key, spk_array *array,
                      spk_error *err);
/* From now on arrays may stay in their files, and must be read through this feed. */
array_feed array_store_feed(array_store *store);
/* Frees every array. */
void array_store_clear(array_store *store);
void array_store_close(array_store *store);

#endif
