/* Opening one dataset or attribute of an HDF5 file. All reads go through here, since this is where links to
 * other files, and sizes that the file cannot back, are refused. */
#ifndef IMPORT_H5_ITEM_H
#define IMPORT_H5_ITEM_H

#include <hdf5.h>

#include "import/h5.h"

/* Handles that are not open are negative. */
typedef struct h5_item {
    hid_t object, attribute, type, space;
    tensor_shape shape;
    size_t count;
} h5_item;

static const h5_item h5_closed_item = {-1, -1, -1, -1, {0}, 0};

/* The item starts as h5_closed_item. Close it whether or not these fail. */
bool h5_open_dataset(importer *im, const char *group, const char *name, h5_item *it);
bool h5_open_attribute(importer *im, const char *group, const char *name, h5_item *it);
/* Reads all its elements, as this type. */
bool h5_read_item(importer *im, const h5_item *it, hid_t type, void *buffer);
/* Passes the result on, with the name before a failure. */
bool h5_close_item(const importer *im, const h5_item *it, const char *name, bool done);

/* For a call of libhdf5 that failed. Returns false. */
bool h5_fail_damaged(importer *im);

#endif
