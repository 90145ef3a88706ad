/* Reading an HDF5 file's strings. */
#include <string.h>

#include "import/h5_heap.h"
#include "import/h5_item.h"

static const char REFERENCE_TAG[] = "synpack: a reference into the global heap";

/* A conversion for libhdf5 that leaves a string's reference as the file has it. No call shows it otherwise.
 */
static herr_t keep_reference(hid_t from, hid_t to, H5T_cdata_t *state, size_t count, size_t stride,
                             size_t background_stride, void *buffer, void *background, hid_t transfer)
{
    (void)count, (void)stride, (void)background_stride, (void)buffer, (void)background, (void)transfer;
    if (state->command != H5T_CONV_INIT)
        return 0;
    char *tag = H5Tget_tag(to);
    bool ours = tag && strcmp(tag, REFERENCE_TAG) == 0 && H5Tget_size(from) <= HEAP_REFERENCE_BYTES;
    H5free_memory(tag);
    return ours ? 0 : -1;
}

static bool read_references(importer *im, const h5_item *it, uint8_t *references)
{
    hid_t raw = H5Tcreate(H5T_OPAQUE, HEAP_REFERENCE_BYTES);
    H5T_cdata_t *state;
    if (H5Tset_tag(raw, REFERENCE_TAG) >= 0 && !H5Tfind(it->type, raw, &state))
        H5Tregister(H5T_PERS_SOFT, "synpack", it->type, raw, keep_reference);
    bool done = h5_read_item(im, it, raw, references);
    H5Tclose(raw);
    return done;
}

static bool check_references(importer *im, const h5_item *it)
{
    hid_t character = H5Tget_super(it->type);
    bool sound = H5Tget_size(character) == 1;
    H5Tclose(character);
    if (sound && im->heaps) {
        uint8_t *references = import_alloc(im, it->count, HEAP_REFERENCE_BYTES);
        if (!references || !read_references(im, it, references) ||
            !heap_check_strings(im, im->heaps, references, it->count, &sound))
            return false;
    }
    return sound || h5_fail_damaged(im);
}

static bool read_variable_strings(importer *im, const h5_item *it, char **texts)
{
    if (!check_references(im, it) || !h5_read_item(im, it, it->type, (void *)texts))
        return false;
    bool copied = true;
    for (size_t i = 0; i < it->count; i++) {
        char *theirs = texts[i];
        copied = copied && (texts[i] = import_text(im, "%s", theirs ? theirs : ""));
        H5free_memory(theirs);
    }
    return copied;
}

static bool read_fixed_strings(importer *im, const h5_item *it, char **texts)
{
    size_t width = H5Tget_size(it->type);
    char *bytes = IMPORT_NEW(im, char, it->count *width);
    if (!bytes || !h5_read_item(im, it, it->type, bytes))
        return false;
    for (size_t i = 0; i < it->count; i++)
        if (!(texts[i] = import_text(im, "%.*s", (int)width, bytes + i * width)))
            return false;
    return true;
}

/* Reading with the file's own type keeps its character set. An empty list has whatever type. */
static bool read_strings(importer *im, const h5_item *it, strings *result)
{
    *result = (strings){0};
    if (!it->count)
        return true;
    if (H5Tget_class(it->type) != H5T_STRING)
        return fail_input(im->err, "does not hold text");
    *result = (strings){IMPORT_NEW(im, char *, it->count), it->count};
    return result->items && (H5Tis_variable_str(it->type) > 0 ? read_variable_strings(im, it, result->items)
                                                              : read_fixed_strings(im, it, result->items));
}

bool h5_strings(importer *im, const char *group, const char *name, strings *result)
{
    h5_item it = h5_closed_item;
    bool done = h5_open_dataset(im, group, name, &it) && read_strings(im, &it, result);
    return h5_close_item(im, &it, name, done);
}

bool h5_string(importer *im, const char *group, const char *name, const char **result)
{
    strings texts = {0};
    if (!h5_strings(im, group, name, &texts))
        return false;
    if (texts.count != 1)
        return fail_input(im->err, "%s: holds %zu strings, but needs one", name, texts.count);
    *result = texts.items[0];
    return true;
}

bool h5_attribute_strings(importer *im, const char *group, const char *name, strings *result)
{
    h5_item it = h5_closed_item;
    bool done = h5_open_attribute(im, group, name, &it) && read_strings(im, &it, result);
    return h5_close_item(im, &it, name, done);
}
