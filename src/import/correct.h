#ifndef IMPORT_CORRECT_H
#define IMPORT_CORRECT_H

#include "import/model.h"

/* For each population, the biases that make up for what rounding its weights changes at the mean rates of its
 * sources. The network was built from the model. NULL on failure. */
const reals *correct_biases(importer *im, const model *m, const spk_network *network);

#endif
