/* From a network of rectifiers to one whose spikes keep its results. */
#ifndef IMPORT_CALIBRATE_H
#define IMPORT_CALIBRATE_H

#include "import/model.h"

/* Rescales a model whose populations stand in the order in which they are computed, by the options' data. */
bool model_calibrate(importer *im, model *m);

#endif
