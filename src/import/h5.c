#include "import/h5.h"

#include <hdf5.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "import/h5_heap.h"

/* Deflate's best ratio. */
enum { MAX_EXPANSION = 1032 };

/* A dataset or an attribute. Handles that are not open are negative. */
typedef struct item {
    hid_t object, attribute, type, space;
    shape shape;
    size_t count;
} item;

static const item closed_item = {-1, -1, -1, -1, {0}, 0};

/* From version 2 of the superblock on, headers have checksums, so an unknown version in one is no damage. */
static bool is_newer(const importer *im)
{
    H5F_info2_t info;
    return im->unknown_version && H5Fget_info2(im->file, &info) >= 0 && info.super.version >= 2;
}

static bool fail_damaged(importer *im)
{
    im->damaged = true;
    if (is_newer(im))
        return fail_input(
            im->err,
            "is in the format of a newer HDF5 than synpack's %d.%d; save it with h5py's default "
            "libver, or convert it with h5repack",
            H5_VERS_MAJOR, H5_VERS_MINOR);
    return fail_input(im->err, im->file < 0
                                   ? "cannot be opened as HDF5: the file is cut short or damaged, or its "
                                     "writer has not closed it"
                                   : "cannot be read: the file is damaged");
}

static bool fail_foreign(importer *im)
{
    return fail_input(im->err, "lies in another file, and links to other files are not followed");
}

static herr_t refuse_link(const char *parent_file, const char *parent_group, const char *file,
                          const char *object, unsigned *flags, /* NOLINT(readability-non-const-parameter) */
                          hid_t access, void *refused)
{
    (void)parent_file, (void)parent_group, (void)file, (void)object, (void)flags, (void)access;
    *(bool *)refused = true;
    return -1;
}

/* Link access that stays inside the file, and sets *refused when a path would leave it. */
static hid_t local_links(bool *refused)
{
    hid_t access = H5Pcreate(H5P_LINK_ACCESS);
    if (access >= 0 && H5Pset_elink_cb(access, refuse_link, refused) < 0) {
        H5Pclose(access);
        return -1;
    }
    return access;
}

static hid_t open_local(const importer *im, const char *group, const char *name, bool *refused)
{
    hid_t access = local_links(refused);
    hid_t parent = H5Oopen(im->file, *group ? group : "/", access), object = H5Oopen(parent, name, access);
    H5Oclose(parent);
    H5Pclose(access);
    return object;
}

bool h5_has(const importer *im, const char *group, const char *name)
{
    bool refused = false;
    hid_t access = local_links(&refused);
    hid_t parent = H5Oopen(im->file, *group ? group : "/", access);
    htri_t exists = H5Lexists(parent, name, access);
    H5Oclose(parent);
    H5Pclose(access);
    return exists != 0; /* what cannot be looked up is not absent: reading it will say why */
}

bool h5_root_has_attribute(const importer *im, const char *name)
{
    return H5Aexists(im->file, name) != 0;
}

static bool open_object(importer *im, const char *group, const char *name, H5I_type_t kind, item *it)
{
    bool refused = false;
    it->object = open_local(im, group, name, &refused);
    if (refused)
        return fail_foreign(im);
    if (it->object < 0)
        return h5_has(im, group, name) ? fail_damaged(im) : fail_input(im->err, "is missing");
    return H5Iget_type(it->object) == kind ||
           fail_input(im->err, "is not %s", kind == H5I_GROUP ? "a group" : "an array");
}

/* Passes the result on, with the name before a failure. */
static bool close_item(const importer *im, const item *it, const char *name, bool done)
{
    if (it->space >= 0)
        H5Sclose(it->space);
    if (it->type >= 0)
        H5Tclose(it->type);
    if (it->attribute >= 0)
        H5Aclose(it->attribute);
    if (it->object >= 0)
        H5Oclose(it->object);
    return done || fail_within(im->err, "%s: ", name);
}

/* Compressed data counts by the least room that it can take. The sum covers an array that many names share.
 */
static bool back_bytes(importer *im, const item *it, uint64_t expansion)
{
    uint64_t bytes;
    if (__builtin_mul_overflow(it->count, H5Tget_size(it->type), &bytes) ||
        bytes / expansion > im->file_bytes)
        return fail_input(im->err, "has shape %s, more than a file of %" PRIu64 " bytes can hold",
                          SHAPE_TEXT(it->shape), im->file_bytes);
    im->bytes_read += bytes;
    return im->bytes_read / MAX_EXPANSION <= im->file_bytes ||
           fail_input(im->err, "the arrays add up to more than a file of %" PRIu64 " bytes can hold",
                      im->file_bytes);
}

static bool measure(importer *im, item *it, uint64_t expansion)
{
    int rank = H5Sget_simple_extent_ndims(it->space);
    if (rank > SPK_MAX_RANK)
        return fail_input(im->err, "has %d axes, over the limit of %d", rank, SPK_MAX_RANK);
    hsize_t axes[SPK_MAX_RANK];
    if (rank < 0 || it->type < 0 || H5Sget_simple_extent_dims(it->space, axes, NULL) < 0)
        return fail_damaged(im);
    it->shape.rank = (uint32_t)rank;
    for (int axis = 0; axis < rank; axis++)
        it->shape.axes[axis] = axes[axis];
    it->count = H5Sget_simple_extent_type(it->space) == H5S_NULL ? 0 : shape_size(&it->shape);
    return back_bytes(im, it, expansion);
}

/* A filter that is not built in would have libhdf5 load plug-ins. */
static bool check_storage(importer *im, hid_t creation, uint64_t *expansion)
{
    if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0)
        return fail_foreign(im);
    int filters = H5Pget_nfilters(creation);
    if (filters < 0)
        return fail_damaged(im);
    for (unsigned i = 0; i < (unsigned)filters; i++) {
        char name[32] = "";
        H5Z_filter_t filter = H5Pget_filter2(creation, i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (filter < 0 || filter > H5Z_FILTER_SCALEOFFSET)
            return fail_input(im->err, "is compressed with filter %d (%s); save it with gzip, or none",
                              filter, name);
    }
    *expansion = filters ? MAX_EXPANSION : 1;
    return true;
}

static bool open_dataset(importer *im, const char *group, const char *name, item *it)
{
    if (!open_object(im, group, name, H5I_DATASET, it))
        return false;
    uint64_t expansion = 1;
    hid_t creation = H5Dget_create_plist(it->object);
    bool local = check_storage(im, creation, &expansion);
    H5Pclose(creation);
    if (!local)
        return false;
    it->type = H5Dget_type(it->object);
    it->space = H5Dget_space(it->object);
    if (!measure(im, it, expansion))
        return false;
    return !it->count || H5Dget_storage_size(it->object) > 0 ||
           fail_input(im->err, "has shape %s, but the file holds no data for it", SHAPE_TEXT(it->shape));
}

static bool read_item(importer *im, const item *it, hid_t type, void *buffer)
{
    herr_t status = it->attribute >= 0 ? H5Aread(it->attribute, type, buffer)
                                       : H5Dread(it->object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
    return status >= 0 || fail_damaged(im);
}

static bool read_numbers(importer *im, const item *it, bool unbounded, tensor *result)
{
    H5T_class_t kind = H5Tget_class(it->type);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)
        return fail_input(im->err, "does not hold real numbers");
    double *data = IMPORT_NEW(im, double, it->count);
    if (!data || !read_item(im, it, H5T_NATIVE_DOUBLE, data))
        return false;
    for (size_t i = 0; i < it->count; i++)
        if (unbounded ? isnan(data[i]) : !isfinite(data[i]))
            return fail_input(im->err, "element %zu is %g, not a finite number", i, data[i]);
    *result = (tensor){it->shape, it->count, data};
    return true;
}

static bool read_dataset(importer *im, const char *group, const char *name, bool unbounded, tensor *result)
{
    item it = closed_item;
    bool done = open_dataset(im, group, name, &it) && read_numbers(im, &it, unbounded, result);
    return close_item(im, &it, name, done);
}

bool h5_numbers(importer *im, const char *group, const char *name, tensor *result)
{
    return read_dataset(im, group, name, false, result);
}

bool h5_unbounded_numbers(importer *im, const char *group, const char *name, tensor *result)
{
    return read_dataset(im, group, name, true, result);
}

bool h5_optional_numbers(importer *im, const char *group, const char *name, tensor *result)
{
    *result = (tensor){0};
    return !h5_has(im, group, name) || h5_numbers(im, group, name, result);
}

bool h5_is_text(const importer *im, const char *group, const char *name)
{
    bool refused = false;
    item it = closed_item;
    it.object = open_local(im, group, name, &refused);
    it.type = H5Dget_type(it.object);
    bool text = H5Tget_class(it.type) == H5T_STRING;
    return close_item(im, &it, name, true) && text;
}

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

static bool read_references(importer *im, const item *it, uint8_t *references)
{
    hid_t raw = H5Tcreate(H5T_OPAQUE, HEAP_REFERENCE_BYTES);
    H5T_cdata_t *state;
    if (H5Tset_tag(raw, REFERENCE_TAG) >= 0 && !H5Tfind(it->type, raw, &state))
        H5Tregister(H5T_PERS_SOFT, "synpack", it->type, raw, keep_reference);
    bool done = read_item(im, it, raw, references);
    H5Tclose(raw);
    return done;
}

static bool check_references(importer *im, const item *it)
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
    return sound || fail_damaged(im);
}

static bool read_variable_strings(importer *im, const item *it, char **texts)
{
    if (!check_references(im, it) || !read_item(im, it, it->type, (void *)texts))
        return false;
    bool copied = true;
    for (size_t i = 0; i < it->count; i++) {
        char *theirs = texts[i];
        copied = copied && (texts[i] = import_text(im, "%s", theirs ? theirs : ""));
        H5free_memory(theirs);
    }
    return copied;
}

static bool read_fixed_strings(importer *im, const item *it, char **texts)
{
    size_t width = H5Tget_size(it->type);
    char *bytes = IMPORT_NEW(im, char, it->count *width);
    if (!bytes || !read_item(im, it, it->type, bytes))
        return false;
    for (size_t i = 0; i < it->count; i++)
        if (!(texts[i] = import_text(im, "%.*s", (int)width, bytes + i * width)))
            return false;
    return true;
}

/* Reading with the file's own type keeps its character set. An empty list has whatever type. */
static bool read_strings(importer *im, const item *it, strings *result)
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
    item it = closed_item;
    bool done = open_dataset(im, group, name, &it) && read_strings(im, &it, result);
    return close_item(im, &it, name, done);
}

bool h5_string(importer *im, const char *group, const char *name, const char **result)
{
    strings texts;
    if (!h5_strings(im, group, name, &texts))
        return false;
    if (texts.count != 1)
        return fail_input(im->err, "%s: holds %zu strings, but needs one", name, texts.count);
    *result = texts.items[0];
    return true;
}

static bool open_attribute(importer *im, const char *group, const char *name, item *it)
{
    if (!open_object(im, group, ".", H5I_GROUP, it))
        return false;
    it->attribute = H5Aopen(it->object, name, H5P_DEFAULT);
    if (it->attribute < 0)
        return H5Aexists(it->object, name) ? fail_damaged(im) : fail_input(im->err, "is missing");
    it->type = H5Aget_type(it->attribute);
    it->space = H5Aget_space(it->attribute);
    return measure(im, it, 1);
}

bool h5_attribute_strings(importer *im, const char *group, const char *name, strings *result)
{
    item it = closed_item;
    bool done = open_attribute(im, group, name, &it) && read_strings(im, &it, result);
    return close_item(im, &it, name, done);
}

typedef struct listing {
    importer *im;
    VEC(char *) names;
    bool refused; /* by us, with the error set */
} listing;

static herr_t list_member(hid_t group, const char *name, const H5L_info_t *info, void *context)
{
    (void)group, (void)info;
    listing *list = context;
    char *copy = import_text(list->im, "%s", name);
    list->refused = !copy || !IMPORT_PUSH(list->im, &list->names, copy) ||
                    (list->names.count > MAX_IMPORT_NODES &&
                     !fail_input(list->im->err, "has over %d members, the limit", MAX_IMPORT_NODES));
    return list->refused ? -1 : 0;
}

bool h5_members(importer *im, const char *group, const char *name, strings *result)
{
    item it = closed_item;
    listing list = {.im = im};
    bool done = open_object(im, group, name, H5I_GROUP, &it) &&
                (H5Literate(it.object, H5_INDEX_NAME, H5_ITER_INC, NULL, list_member, &list) >= 0 ||
                 (!list.refused && fail_damaged(im)));
    *result = (strings){list.names.items, list.names.count};
    return close_item(im, &it, name, done);
}

static bool prepare_heaps(hid_t file, heap_checker *heaps)
{
    hid_t creation = H5Fget_create_plist(file);
    size_t address_size = 0, length_size = 0;
    hsize_t base = 0;
    FILE **stream = NULL;
    bool known = H5Pget_sizes(creation, &address_size, &length_size) >= 0 && address_size == 8 &&
                 length_size == 8 && H5Pget_userblock(creation, &base) >= 0 &&
                 H5Fget_vfd_handle(file, H5P_DEFAULT, (void **)&stream) >= 0;
    H5Pclose(creation);
    if (known)
        *heaps = (heap_checker){.descriptor = fileno(*stream), .base = base};
    return known;
}

/* A file on disk, or one in memory. */
typedef struct source {
    const char *path;
    const void *bytes;
    size_t size;
} source;

static bool open_file(importer *im, source from, heap_checker *heaps)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    if (from.bytes) {
        H5Pset_fapl_core(access, 1, false);
        H5Pset_file_image(access, (void *)from.bytes, from.size);
    } else {
        /* The user's Python may hold the file. A lock would then fail, and with h5py's driver libhdf5 would
         * share that handle, and refuse our other settings. */
        H5Pset_fapl_stdio(access);
    }
    H5Pset_file_locking(access, false, true);
    im->file = H5Fopen(from.path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    hsize_t size = 0;
    if (im->file < 0 || H5Fget_filesize(im->file, &size) < 0)
        return fail_damaged(im);
    im->file_bytes = size;
    im->heaps = !from.bytes && prepare_heaps(im->file, heaps) ? heaps : NULL;
    return true;
}

static herr_t look_for_version(unsigned depth, const H5E_error2_t *error, void *context)
{
    (void)depth;
    ((importer *)context)->unknown_version |= error->desc && strstr(error->desc, "version");
    return 0;
}

/* The next call clears libhdf5's errors, so they are looked at in place of being printed. */
static herr_t inspect_errors(hid_t stack, void *context)
{
    return H5Ewalk2(stack, H5E_WALK_UPWARD, look_for_version, context);
}

/* libhdf5 keeps these settings for each thread, and takes its own lock in every call. */
static bool with_source(importer *im, source from, bool (*use)(importer *im, void *context), void *context)
{
    H5E_auto2_t report = NULL;
    void *report_context = NULL;
    H5Eget_auto2(H5E_DEFAULT, &report, &report_context);
    H5Eset_auto2(H5E_DEFAULT, inspect_errors, im);
    heap_checker heaps;
    bool done = open_file(im, from, &heaps) && use(im, context);
    im->heaps = NULL;
    if (im->file >= 0)
        H5Fclose(im->file);
    H5Eclear2(H5E_DEFAULT);
    /* A damaged file makes libhdf5 lose count of its memory, and its default report, which has no context,
     * would say so at exit. */
    H5Eset_auto2(H5E_DEFAULT, !im->damaged || report_context ? report : NULL, report_context);
    return done;
}

bool h5_with_file(importer *im, const char *path, bool (*use)(importer *im, void *context), void *context)
{
    return with_source(im, (source){.path = path}, use, context);
}

bool h5_with_bytes(importer *im, const void *bytes, size_t size, bool (*use)(importer *im, void *context),
                   void *context)
{
    /* libhdf5 tells such files apart by name, and refuses the name of one on disk. */
    const char *name = import_text(im, "/dev/null/%p", bytes);
    return name && with_source(im, (source){name, bytes, size}, use, context);
}
