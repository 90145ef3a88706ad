/* Each reads the importer's open file into a model. */
#ifndef IMPORT_FORMATS_H
#define IMPORT_FORMATS_H

#include "import/model.h"

bool nir_read(importer *im, model *m);
bool netx_read(importer *im, model *m);
bool keras_read(importer *im, model *m);

/* The open file is the weights of a .keras archive, which has this description. */
bool keras_read_archived(importer *im, const char *config, size_t size, model *m);
/* Opens the archive's own file. */
bool keras_read_archive(importer *im, const char *path, model *m);

#endif
