/* Networks of other tools: NIR, netx and Keras. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include <synpack/network.h>
#include <synpack/read.h>

/* Tells the three formats apart by what the file holds. options is not NULL.
 * The caller puts the path in front of an error. */
spk_network *import_hdf5(const char *path, const spk_read_options *options, const spk_job *job,
                         spk_error *err);
/* Likewise, for a .keras file. */
spk_network *import_zip(const char *path, const spk_read_options *options, const spk_job *job,
                        spk_error *err);

/* Says which of the options for these formats a file of another passes over. */
void note_idle_import_options(const spk_read_options *options);

#endif
