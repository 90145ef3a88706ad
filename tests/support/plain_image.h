/* An image's streams, inflated and back to back, after the directory's size in two bytes. Any change to this
 * plain form gives an image whose checksums are right, so it reaches the checks behind them. */
#ifndef TESTS_PLAIN_IMAGE_H
#define TESTS_PLAIN_IMAGE_H

#include "support/small_image.h"

void image_to_plain(const spk_image *image, collected *plain);
/* Writes the file and reads it again. */
spk_image *image_from_plain(const void *plain, size_t size, spk_error *err);

/* Does with an image all that a user can, and says whether it verifies. */
bool exercise_image(const spk_image *image, const spk_network *network);

#endif
