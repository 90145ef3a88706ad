#ifndef IMPORT_BIAS_ROOM_H
#define IMPORT_BIAS_ROOM_H

#include "import/model.h"

/* Real values enter a spiking network as biases, whose range is small. This gives each population that the
 * input reaches the room for what the options' inputs bring it. */
bool model_leave_room(importer *im, model *m);

#endif
