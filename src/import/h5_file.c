/* Opening an HDF5 file, with libhdf5's own error reports off. */
#include <stdio.h>
#include <string.h>

#include "import/h5_heap.h"
#include "import/h5_item.h"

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
typedef struct h5_source {
    const char *path;
    const void *bytes;
    size_t size;
} h5_source;

static bool open_file(importer *im, h5_source from, heap_checker *heaps)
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
        return h5_fail_damaged(im);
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
static bool with_source(importer *im, h5_source from, bool (*use)(importer *im, void *context), void *context)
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
    return with_source(im, (h5_source){.path = path}, use, context);
}

bool h5_with_bytes(importer *im, const void *bytes, size_t size, bool (*use)(importer *im, void *context),
                   void *context)
{
    /* libhdf5 tells such files apart by name, and refuses the name of one on disk. */
    const char *name = import_text(im, "/dev/null/%p", bytes);
    return name && with_source(im, (h5_source){name, bytes, size}, use, context);
}
