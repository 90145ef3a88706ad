/* A .keras file: a zip archive of the model's description and an HDF5 file of its weights. */
#include <zip.h>

#include "import/formats.h"
#include "import/h5.h"

enum { DEFLATE_BEST_RATIO = 1032 };

typedef struct member {
    char *bytes;
    size_t size;
} member;

typedef struct opened {
    model *model;
    member config;
} opened;

static bool read_member(importer *im, zip_t *archive, const char *name, member *result)
{
    zip_stat_t entry;
    if (zip_stat(archive, name, 0, &entry) != 0)
        return fail_input(
            im->err,
            "is a zip archive, but has no %s as a Keras model does; save a spreadsheet as CSV, and "
            "name a .npz file in a network file",
            name);
    if (entry.size / DEFLATE_BEST_RATIO > entry.comp_size || !import_reserve(im, entry.size / sizeof(double)))
        return fail_input(im->err, "%s: declares more bytes than can be read", name);
    *result = (member){POOL_NEW(&im->memory, char, entry.size + 1), entry.size};
    if (!result->bytes)
        return fail_memory(im->err);
    zip_file_t *file = zip_fopen_index(archive, entry.index, 0);
    /* libzip compares the checksum once it is asked for more than there is. */
    bool whole = file && zip_fread(file, result->bytes, entry.size) == (zip_int64_t)entry.size &&
                 zip_fread(file, result->bytes + entry.size, 1) == 0;
    if (file)
        zip_fclose(file);
    return whole || fail_input(im->err, "%s: cannot be read: the archive is damaged", name);
}

static bool read_opened(importer *im, void *context)
{
    const opened *file = context;
    return keras_read_archived(im, file->config.bytes, file->config.size, file->model);
}

bool keras_read_archive(importer *im, const char *path, model *m)
{
    zip_t *archive = zip_open(path, ZIP_RDONLY, NULL);
    if (!archive)
        return fail_input(im->err, "cannot be opened as a zip archive: it is cut short or damaged");
    opened file = {.model = m};
    member weights;
    bool read = read_member(im, archive, "config.json", &file.config) &&
                read_member(im, archive, "model.weights.h5", &weights);
    zip_discard(archive);
    return read && h5_with_bytes(im, weights.bytes, weights.size, read_opened, &file);
}
