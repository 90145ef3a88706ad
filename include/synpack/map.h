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

/* As a neuron, every one of its population; as a core, any of its chip. */
#define SPK_ANY UINT32_MAX

/* A row of an assignment: a neuron and its core. Rows whose neuron is SPK_ANY confine a population instead:
 * to the cores that they name, taken together. Only those may have SPK_ANY as their core. */
typedef struct spk_home {
    uint32_t population, neuron;
    uint32_t chip, core;
    uint32_t
        compartment; /* the even one of a soft-reset pair; mapping takes it only as a hint for the order */
} spk_home;

/* Zeros are the defaults. */
typedef struct spk_map_options {
    spk_encoder encoder;
    uint32_t max_formats; /* per core, up to the chip's; the flat view needs at most 7 */
    /* A budget. Without one the mapper uses the fewest cores that it can. With one it seeks the shortest
     * step at the network's rates, and fails with SPK_NO_FIT if the network needs more. */
    uint32_t max_cores, max_chips;
    const spk_chip *chip;
    /* What is listed stays on its cores, and the rest is placed around it. If it cannot, the call fails with
     * SPK_NO_FIT, and names the core and the resource. */
    const spk_home *assignment;
    size_t assignment_count;
} spk_map_options;

/* options may be NULL. The same network and options always give the same image, byte for byte. The image
 * does not refer to the network. */
SPK_API spk_image *spk_network_map(const spk_network *network, const spk_map_options *options,
                                   const spk_job *job, spk_error *err);

/* Where each neuron of an image lives, by population and neuron. There is a row for each of the summary's
 * `neurons`, so none for the host's. */
SPK_API spk_home *spk_image_assignment(const spk_image *image, const spk_job *job, spk_error *err);
/* The same as CSV. */
SPK_API bool spk_image_write_assignment(const spk_image *image, spk_sink sink, const spk_job *job,
                                        spk_error *err);
/* Reads such a table, in which * stands for SPK_ANY, and checks each row against the network and the chip.
 * chip may be NULL. */
SPK_API spk_home *spk_assignment_read(const spk_network *network, const spk_chip *chip, const char *path,
                                      size_t *count, spk_error *err);
SPK_API void spk_assignment_free(spk_home *assignment);
/* That check, for one row by itself. */
SPK_API bool spk_home_check(const spk_network *network, const spk_chip *chip, spk_home row, spk_error *err);

SPK_END_DECLS

#endif
