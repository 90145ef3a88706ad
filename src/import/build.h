#ifndef IMPORT_BUILD_H
#define IMPORT_BUILD_H

#include "import/model.h"

spk_network *model_build(importer *im, model *m);

#endif
