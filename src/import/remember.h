#ifndef IMPORT_REMEMBER_H
#define IMPORT_REMEMBER_H

#include "import/model.h"

/* Tells a network what the model that it was built from knows of its trainer. */
bool remember_training(spk_network *network, const model *m, spk_error *err);

#endif
