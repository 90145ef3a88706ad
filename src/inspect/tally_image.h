/* The tally of an image: what each core sends and receives in an average step. */
#ifndef INSPECT_TALLY_IMAGE_H
#define INSPECT_TALLY_IMAGE_H

#include <synpack/inspect.h>

#include "chip/tally.h"

/* rates is as for spk_image_traffic. Free the tally after a failure too. */
bool tally_image(traffic_tally *result, const spk_image *image, const double *const *rates,
                 const spk_job *job, spk_error *err);

#endif
