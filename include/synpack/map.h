/* Mapping a network onto cores and chips. */
#ifndef SYNPACK_MAP_H
#define SYNPACK_MAP_H

#include <synpack/image.h>

SPK_BEGIN_DECLS

typedef enum spk_encoder {
    SPK_ENCODER_OPTIMAL,
    SPK_ENCODER_SPARSE,
    SPK_ENCODER_RUNLENGTH,
    SPK_ENCODER_DENSE1,
    SPK_ENCODER_DENSE2
} spk_encoder;

/* Zeros are the defaults. */
typedef struct spk_map_options {
    spk_encoder encoder;
    uint32_t max_formats; /* per core, up to the chip's; the flat view needs at most 7 */
    /* A budget. Without one the mapper uses the fewest cores that it can. With one it seeks the shortest
     * step at the network's rates, and fails with SPK_NO_FIT if the network needs more. */
    uint32_t max_cores, max_chips;
    const spk_chip *chip;
} spk_map_options;

/* options may be NULL. The same network and options always give the same image, byte for byte. The image
 * does not refer to the network. */
SPK_API spk_image *spk_network_map(const spk_network *network, const spk_map_options *options,
                                   const spk_job *job, spk_error *err);

SPK_END_DECLS

#endif
