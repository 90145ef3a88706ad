/* A test set from a file. */
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include <synpack/eval.h>

#include "base/error.h"
#include "read/array_store.h"

typedef struct stored_data {
    spk_data data; /* first, so that the caller's pointer is also this struct's */
    array_store store;
} stored_data;

static bool load_arrays(stored_data *stored, const char *path, spk_error *err)
{
    array_store *store = &stored->store;
    const char *extension = strrchr(path, '.');
    bool bare = extension && strcasecmp(extension, ".npy") == 0;
    if (!array_store_load(store, path, bare ? NULL : "x", &stored->data.x, err))
        return false;
    bool labelled = store->npz.archive && zip_name_locate(store->npz.archive, "y.npy", 0) >= 0;
    return !labelled || array_store_load(store, path, "y", &stored->data.y, err);
}

spk_data *spk_data_read(const char *path, spk_error *err)
{
    stored_data *stored = calloc(1, sizeof *stored);
    if (stored ? load_arrays(stored, path, err) : fail_memory(err))
        return &stored->data;
    spk_data_free(stored ? &stored->data : NULL);
    error_prefix(err, "%s: ", path);
    return NULL;
}

void spk_data_free(spk_data *data)
{
    stored_data *stored = (stored_data *)data;
    if (stored)
        array_store_close(&stored->store);
    free(stored);
}
