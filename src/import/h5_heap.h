/* Strings of variable length lie in an HDF5 file's global heaps, which have no checksum. libhdf5 trusts them
 * and the references into them, and crashes or hangs on one damaged byte. So they are checked first. The
 * layout is that of "Global Heap" in the HDF5 file format specification, with 8-byte addresses and lengths.
 */
#ifndef IMPORT_H5_HEAP_H
#define IMPORT_H5_HEAP_H

#include "import/importer.h"

typedef struct heap_checker {
    int descriptor;
    uint64_t base;     /* of the file's addresses */
    uint64_t address;  /* of the heap that was read last */
    uint64_t *lengths; /* of its objects, by index: one more than the length, or 0 if there is none */
} heap_checker;

enum { HEAP_REFERENCE_BYTES = 16 };

/* The references are as the file has them. *sound gets the verdict; false means no memory. */
bool heap_check_strings(importer *im, heap_checker *checker, const uint8_t *references, size_t count,
                        bool *sound);

#endif
