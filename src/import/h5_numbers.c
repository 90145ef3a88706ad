/* Reading an HDF5 file's numbers. */
#include <math.h>

#include "import/h5_item.h"

static bool read_doubles(importer *im, const h5_item *it, bool unbounded, tensor *result)
{
    H5T_class_t kind = H5Tget_class(it->type);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)
        return fail_input(im->err, "does not hold real numbers");
    double *data = IMPORT_NEW(im, double, it->count);
    if (!data || !h5_read_item(im, it, H5T_NATIVE_DOUBLE, data))
        return false;
    for (size_t i = 0; i < it->count; i++)
        if (unbounded ? isnan(data[i]) : !isfinite(data[i]))
            return fail_input(im->err, "element %zu is %g, not a finite number", i, data[i]);
    *result = (tensor){it->shape, it->count, data};
    return true;
}

static bool read_dataset(importer *im, const char *group, const char *name, bool unbounded, tensor *result)
{
    h5_item it = h5_closed_item;
    bool done = h5_open_dataset(im, group, name, &it) && read_doubles(im, &it, unbounded, result);
    return h5_close_item(im, &it, name, done);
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
