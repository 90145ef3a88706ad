/* Network files, in and out. docs/network.md describes ours, and docs/importers.md those of other tools. */
#ifndef SYNPACK_READ_H
#define SYNPACK_READ_H

#include <synpack/network.h>
#include <synpack/table.h>

SPK_BEGIN_DECLS

typedef struct spk_population_bits {
    const char *population;
    uint32_t bits; /* of the weights into it */
} spk_population_bits;

/* Zeros are the defaults. */
typedef struct spk_read_options {
    bool quantise;        /* scale and round the weights of a JSON or CSV file; NIR and Keras always are */
    uint32_t weight_bits; /* of a quantised weight, with its sign; 0 means 8, or more if they need it */
    double dt;       /* the time step in the file's unit: for NIR, where 0 infers it, and a table's delays */
    bool soft_reset; /* for files that cannot say how their neurons reset */
    /* Told what reading changed or inferred, on the calling thread. Each note is one line of printable UTF-8
     * without its newline, and lasts for the call. */
    void (*note)(void *context, const char *line);
    void *note_context;
    const spk_population_bits *population_bits; /* where they differ from weight_bits */
    size_t population_bits_count;
    uint32_t decays; /* quantise each population's decays to at most so many pairs, up to 32; 0 keeps all */
    spk_table_options table; /* refused for any other file */
    bool hard_reset;         /* like soft_reset; without either, a file whose reset is open is refused */
    const char *framework;   /* NIR: its writer, as docs/importers.md names them; NULL means infer it */
    uint32_t input_rank;     /* with input_shape, for a file that leaves it open; without the batch */
    uint64_t input_shape[SPK_MAX_RANK];
    /* Typical inputs, as spk_data's x. A Keras model cannot run without them. A NIR network gets the room to
     * take such real values as biases. */
    spk_array calibration;
    spk_array test_inputs; /* give that room if there is no calibration, and do nothing else */
} spk_read_options;

/* Reads a network file (JSON), a connection table (.csv, .tsv, .mtx), either of them gzipped, an HDF5 file
 * of NIR, netx or Keras, or a .keras archive. options may be NULL. A failure's message starts with the path.
 */
SPK_API spk_network *spk_network_read(const char *path, const spk_read_options *options, const spk_job *job,
                                      spk_error *err);

/* Builds a whole network from the caller's arrays, as if they had been read from a network file: with
 * options->quantise they may hold any real numbers. The name and options may be NULL. */
SPK_API spk_network *spk_network_build(const char *name, const spk_population_spec *populations,
                                       size_t population_count, const spk_projection_spec *projections,
                                       size_t projection_count, const spk_read_options *options,
                                       spk_error *err);

/* Writes a plain network file that maps to the same image, with its larger arrays as .npy files beside it.
 * Refuses to replace a file that the network was read from. A failure leaves the path as it was. */
SPK_API bool spk_network_write(const spk_network *network, const char *path, const spk_job *job,
                               spk_error *err);

SPK_END_DECLS

#endif
