/* Files are read and not mapped into memory, where one that shrinks would kill the process. */
#include "read/array_store.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "read/npy.h"

static bool load_whole(array_store *store, const seekable *file, spk_array *array, spk_error *err)
{
    void *bytes = pool_resize(&store->memory, NULL, file->size, 1);
    if (!bytes)
        return fail_memory(err);
    return seekable_read(file, 0, bytes, file->size, err) &&
           npy_parse(bytes, file->size, &store->memory, array, err);
}

static bool leave_in_file(array_store *store, seekable *file, size_t offset, spk_array *array, spk_error *err)
{
    fed_array *fed = POOL_NEW(&store->memory, fed_array, 1);
    if (!fed)
        return fail_memory(err);
    *fed = (fed_array){.file = *file, .offset = offset, .next = store->fed};
    *file = (seekable){0};
    array->data = store->fed = fed;
    return true;
}

static bool load_file(array_store *store, seekable *file, const char *path, const char *key, spk_array *array,
                      spk_error *err)
{
    char head[NPY_HEAD_BYTES];
    size_t plain_offset;
    if (!file->size)
        return fail_input(err, "is empty");
    if (!seekable_read(file, 0, head, MIN(file->size, sizeof head), err))
        return false;
    if (file->size >= 2 && memcmp(head, "PK", 2) == 0)
        return npz_open(&store->npz, path, file->size, err) &&
               npz_load(&store->npz, key, &store->memory, array, err);
    if (key)
        return fail_input(err, "is not a .npz file, so it has no \"key\"");
    if (!npy_parse_head(head, file->size, array, &plain_offset, err))
        return false;
    return store->feeding && plain_offset && array->rank
               ? leave_in_file(store, file, plain_offset, array, err)
               : load_whole(store, file, array, err);
}

bool array_store_load(array_store *store, const char *path, const char *key, spk_array *array, spk_error *err)
{
    if (store->npz.path && strcmp(store->npz.path, path) == 0)
        return npz_load(&store->npz, key, &store->memory, array, err);
    seekable file;
    bool loaded = seekable_open(&file, path, err) && load_file(store, &file, path, key, array, err);
    seekable_close(&file);
    return loaded;
}

static bool fetch(const void *context, const spk_array *array, size_t first, size_t count, void *room,
                  const void **elements, spk_error *err)
{
    const fed_array *fed = ((const array_store *)context)->fed;
    while (fed && fed != array->data)
        fed = fed->next;
    *elements = fed ? room : array_element(array, first);
    size_t size = type_size(array->type);
    return !fed || seekable_read(&fed->file, fed->offset + first * size, room, count * size, err);
}

array_feed array_store_feed(array_store *store)
{
    store->feeding = true;
    return (array_feed){fetch, store};
}

void array_store_clear(array_store *store)
{
    for (; store->fed; store->fed = store->fed->next)
        seekable_close(&store->fed->file);
    pool_free(&store->memory);
}

void array_store_close(array_store *store)
{
    array_store_clear(store);
    npz_close(&store->npz);
}
