/* What the commands that read a network share. */
#ifndef CLI_NETWORK_INPUT_H
#define CLI_NETWORK_INPUT_H

#include "table_options.h"

extern const char *const reset_choices[], *const framework_choices[];

/* clang-format off */
#define NETWORK_OPERAND \
    {.name = "NETWORK", .operand = true, .kind = INPUT_FILE, \
     .help = "a network file (.json), NIR (.nir), netx (.net), Keras (.keras, .h5) " \
             "or a connection table (.csv, .mtx)"}

#define NETWORK_OPTIONS \
    {.name = "quantise", .kind = FLAG, \
     .help = "scale and round a JSON or CSV file's floats; NIR and Keras files always are"}, \
    {.name = "weight-bits", .kind = INTEGER, .value = "N", .min = 2, .max = 16, \
     .help = "bits of a quantised weight (default: 8, or more where the weights need them)"}, \
    {.name = "population-bits", .kind = TEXT, .value = "NAME=N", .repeats = true, \
     .help = "the same for the weights into one population"}, \
    {.name = "decays", .kind = INTEGER, .value = "N", .min = 1, .max = SPK_MAX_PROFILES, \
     .help = "quantise each population's decays to at most N pairs; a core holds 32"}, \
    {.name = "dt", .kind = REAL, .value = "TIME", \
     .help = "the length of a step, in the unit of a NIR file or of a table's delays, " \
             "or in place of a network file's dt"}, \
    {.name = "reset", .kind = CHOICE, .choices = reset_choices, \
     .help = "what a spike does to the voltage, where the file cannot say"}, \
    {.name = "framework", .kind = CHOICE, .choices = framework_choices, \
     .help = "which one wrote a NIR file; nir takes the specification's equations"}, \
    {.name = "input-shape", .kind = TEXT, .value = "2,34,34", \
     .help = "the shape of one input, where the file leaves it open"}, \
    {.name = "calibrate", .kind = INPUT_FILE, .value = "DATA.npz", \
     .help = "typical inputs x, by which a Keras model becomes a spiking network that can run, and "  \
             "a NIR network gets room for real values"}, \
    TABLE_OPTIONS
/* clang-format on */

/* Reads NETWORK as the options say, and shows on standard error whatever the import changed. */
spk_network *read_network(const call *args, spk_error *err);
/* The same, for a network that is to take these inputs. */
spk_network *read_network_for(const call *args, spk_array test_inputs, spk_error *err);

#endif
