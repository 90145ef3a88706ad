/* Reading an HDF5 file by paths. Only the h5_ files call libhdf5. They follow no link to another file, and
 * allocate for nothing that the file's size cannot back. A failure starts with the name. */
#ifndef IMPORT_H5_H
#define IMPORT_H5_H

#include "import/tensor.h"

typedef struct strings {
    char **items;
    size_t count;
} strings;

/* Opens the file for the length of the call, with libhdf5's own error reports off. */
bool h5_with_file(importer *im, const char *path, bool (*use)(importer *im, void *context), void *context);

/* The same for a file in memory, whose strings are read unchecked. */
bool h5_with_bytes(importer *im, const void *bytes, size_t size, bool (*use)(importer *im, void *context),
                   void *context);

/* group is a path from the root, which is "". */
bool h5_has(const importer *im, const char *group, const char *name);
bool h5_root_has_attribute(const importer *im, const char *name);
/* In alphabetical order. */
bool h5_members(importer *im, const char *group, const char *name, strings *result);

/* Of any numeric or boolean type. Each must be finite. */
bool h5_numbers(importer *im, const char *group, const char *name, tensor *result);
/* They may be infinite too. */
bool h5_unbounded_numbers(importer *im, const char *group, const char *name, tensor *result);
/* Gives an absent tensor if there is no such name. */
bool h5_optional_numbers(importer *im, const char *group, const char *name, tensor *result);
bool h5_is_text(const importer *im, const char *group, const char *name);
bool h5_strings(importer *im, const char *group, const char *name, strings *result);
bool h5_string(importer *im, const char *group, const char *name, const char **result);
bool h5_attribute_strings(importer *im, const char *group, const char *name, strings *result);

#endif
