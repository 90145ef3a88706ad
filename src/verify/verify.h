/* Verifying an image against its network. It uses the chip's model and the decoder, and nothing of the mapper
 * or the encoders. Two passes: where each neuron lives, then what each neuron's spike does. */
#ifndef VERIFY_VERIFY_H
#define VERIFY_VERIFY_H

#include <synpack/image.h>

/* spk_image_verify, with a choice of how much memory unpacked cores take. */
bool verify_within(const spk_image *image, const spk_network *network, size_t resident_bytes,
                   const spk_job *job, spk_error *err);

#endif
