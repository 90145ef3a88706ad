/* Writing a finished mapping into an image. */
#ifndef MAPPER_BUILD_EMIT_H
#define MAPPER_BUILD_EMIT_H

#include "mapper/build/build.h"

spk_image *emit_image(const mapping *made, const mapping_facts *facts, spk_error *err);

#endif
