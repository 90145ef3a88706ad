/* A trainer lets a spike cross all layers in one step, and the chip takes a step for each. */
#ifndef IMPORT_ALIGN_H
#define IMPORT_ALIGN_H

#include "import/model.h"

/* Gives each population its depth, and delays each path that is shorter than another to the same place. */
bool model_align(importer *im, model *m);

#endif
