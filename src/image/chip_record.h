/* The chip in an image's directory. */
#ifndef IMAGE_CHIP_RECORD_H
#define IMAGE_CHIP_RECORD_H

#include <synpack/chip.h>

#include "image/bytes.h"

void put_chip(byte_writer *out, const spk_chip *chip);
/* One that is no chip breaks the reader, and gives the default. Running out of memory shows in the pool. */
const spk_chip *get_chip(byte_reader *in, pool *owner);

#endif
