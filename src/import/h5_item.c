#include "import/h5_item.h"

#include <inttypes.h>

/* Deflate's best ratio. */
enum { MAX_EXPANSION = 1032 };

/* From version 2 of the superblock on, headers have checksums, so an unknown version in one is no damage. */
static bool is_newer(const importer *im)
{
    H5F_info2_t info;
    return im->unknown_version && H5Fget_info2(im->file, &info) >= 0 && info.super.version >= 2;
}

bool h5_fail_damaged(importer *im)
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

static bool open_object(importer *im, const char *group, const char *name, H5I_type_t kind, h5_item *it)
{
    bool refused = false;
    it->object = open_local(im, group, name, &refused);
    if (refused)
        return fail_foreign(im);
    if (it->object < 0)
        return h5_has(im, group, name) ? h5_fail_damaged(im) : fail_input(im->err, "is missing");
    return H5Iget_type(it->object) == kind ||
           fail_input(im->err, "is not %s", kind == H5I_GROUP ? "a group" : "an array");
}

bool h5_close_item(const importer *im, const h5_item *it, const char *name, bool done)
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
static bool back_bytes(importer *im, const h5_item *it, uint64_t expansion)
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

static bool measure_item(importer *im, h5_item *it, uint64_t expansion)
{
    int rank = H5Sget_simple_extent_ndims(it->space);
    if (rank > SPK_MAX_RANK)
        return fail_input(im->err, "has %d axes, over the limit of %d", rank, SPK_MAX_RANK);
    hsize_t axes[SPK_MAX_RANK];
    if (rank < 0 || it->type < 0 || H5Sget_simple_extent_dims(it->space, axes, NULL) < 0)
        return h5_fail_damaged(im);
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
        return h5_fail_damaged(im);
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

bool h5_open_dataset(importer *im, const char *group, const char *name, h5_item *it)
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
    if (!measure_item(im, it, expansion))
        return false;
    return !it->count || H5Dget_storage_size(it->object) > 0 ||
           fail_input(im->err, "has shape %s, but the file holds no data for it", SHAPE_TEXT(it->shape));
}

bool h5_read_item(importer *im, const h5_item *it, hid_t type, void *buffer)
{
    herr_t status = it->attribute >= 0 ? H5Aread(it->attribute, type, buffer)
                                       : H5Dread(it->object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
    return status >= 0 || h5_fail_damaged(im);
}

bool h5_open_attribute(importer *im, const char *group, const char *name, h5_item *it)
{
    if (!open_object(im, group, ".", H5I_GROUP, it))
        return false;
    it->attribute = H5Aopen(it->object, name, H5P_DEFAULT);
    if (it->attribute < 0)
        return H5Aexists(it->object, name) ? h5_fail_damaged(im) : fail_input(im->err, "is missing");
    it->type = H5Aget_type(it->attribute);
    it->space = H5Aget_space(it->attribute);
    return measure_item(im, it, 1);
}

bool h5_is_text(const importer *im, const char *group, const char *name)
{
    bool refused = false;
    h5_item it = h5_closed_item;
    it.object = open_local(im, group, name, &refused);
    it.type = H5Dget_type(it.object);
    bool text = H5Tget_class(it.type) == H5T_STRING;
    return h5_close_item(im, &it, name, true) && text;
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
    h5_item it = h5_closed_item;
    listing list = {.im = im};
    bool done = open_object(im, group, name, H5I_GROUP, &it) &&
                (H5Literate(it.object, H5_INDEX_NAME, H5_ITER_INC, NULL, list_member, &list) >= 0 ||
                 (!list.refused && h5_fail_damaged(im)));
    *result = (strings){list.names.items, list.names.count};
    return h5_close_item(im, &it, name, done);
}
