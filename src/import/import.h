/* Networks in HDF5 files: NIR, netx and Keras. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include <synpack/network.h>
#include <synpack/read.h>

/* Tells the three formats apart by what the file holds. options is not NULL.
 * The caller puts the path in front of an error. */
spk_network *import_hdf5(const char *path, const spk_read_options *options, spk_error *err);

#endif
