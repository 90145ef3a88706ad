/* Small HDF5 files, written from lines of text:
 *
 *     group/array [2 3] 1 0.5     numbers of that shape, repeated to fill it
 *     group/array "a|b            strings
 *     group@attribute "a|b
 */
#ifndef TESTS_SMALL_HDF5_H
#define TESTS_SMALL_HDF5_H

#include <synpack/read.h>

enum { SMALL_NIR, SMALL_NETX, SMALL_KERAS, SMALL_HDF5_COUNT };

/* Sound networks, with most of what each format can hold. */
extern const char *const small_hdf5_texts[SMALL_HDF5_COUNT];

/* What each of them leaves open. The Keras model is calibrated. */
spk_read_options small_hdf5_options(int which);

/* Writes a scratch file and returns its path. Lines that make no sense are left out. */
const char *small_hdf5(const char *name, const char *text);

#endif
