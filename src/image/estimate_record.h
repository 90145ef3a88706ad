/* The estimate of a step that an image's directory keeps. */
#ifndef IMAGE_ESTIMATE_RECORD_H
#define IMAGE_ESTIMATE_RECORD_H

#include <synpack/chip.h>
#include <synpack/timing.h>

#include "image/bytes.h"

void put_estimate(byte_writer *out, const spk_traffic *traffic);
void get_estimate(byte_reader *in, const spk_chip *chip, uint32_t cores, spk_traffic *traffic);

#endif
