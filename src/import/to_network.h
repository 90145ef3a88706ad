#ifndef IMPORT_TO_NETWORK_H
#define IMPORT_TO_NETWORK_H

#include "import/model.h"

spk_network *model_build(importer *im, model *m);

#endif
