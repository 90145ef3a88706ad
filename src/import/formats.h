/* Each reads the importer's open file into a model. */
#ifndef IMPORT_FORMATS_H
#define IMPORT_FORMATS_H

#include "import/model.h"

bool nir_read(importer *im, model *m);
bool netx_read(importer *im, model *m);
bool keras_read(importer *im, model *m);

#endif
