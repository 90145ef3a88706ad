/* Telling the formats apart: by a file's first bytes, and where they say nothing, by its name. */
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "import/import.h"
#include "network/network.h"
#include "quantise/quantise.h"
#include "read/readers.h"

typedef enum file_format { UNKNOWN, ZIP, JSON, TABLE, HDF5 } file_format;

static bool has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), wanted = strlen(extension);
    if (length >= 3 && strcasecmp(path + length - 3, ".gz") == 0)
        length -= 3;
    return length >= wanted && strncasecmp(path + length - wanted, extension, wanted) == 0;
}

static file_format detect_file_format(const input *in, const char *path)
{
    static const char hdf5_signature[] = "\x89HDF\r\n\x1a\n";
    if (strncmp(in->bytes, hdf5_signature, sizeof hdf5_signature - 1) == 0)
        return HDF5;
    if (strncmp(in->bytes, "PK\3\4", 4) == 0)
        return ZIP;
    if (has_extension(path, ".csv") || has_extension(path, ".tsv") || has_extension(path, ".mtx"))
        return TABLE;
    if (has_extension(path, ".json") || in->bytes[strspn(in->bytes, " \t\r\n")] == '{')
        return JSON;
    if (has_extension(path, ".nir") || has_extension(path, ".net") || has_extension(path, ".h5") ||
        has_extension(path, ".hdf5"))
        return HDF5;
    return strlen(in->bytes) == in->size ? TABLE : UNKNOWN;
}

static bool has_table_options(const spk_table_options *given)
{
    return given->source || given->target || given->weight || given->delay || given->ignored ||
           given->inhibitory.column || given->undirected.column || given->only.column || given->matrix ||
           given->header || given->decimal_mark || given->exact_names || given->neuron || given->neurons ||
           given->neuron_column;
}

/* A network file gives each population's own reset, so the option can only agree with it. */
static spk_network *read_json(input *in, const char *path, const spk_read_options *options,
                              const spk_job *job, spk_error *err)
{
    spk_network *network = read_json_network(in, path, options, job, err);
    for (size_t i = 0; network && options->soft_reset && i < network->populations.count; i++) {
        const population *pop = &network->populations.items[i];
        if (pop->host || pop->soft_reset)
            continue;
        error_set(err, SPK_BAD_INPUT,
                  "--reset soft contradicts the hard reset of \"%s\"; set neuron.reset in the file",
                  pop->name);
        spk_network_free(network);
        return NULL;
    }
    return network;
}

static spk_network *read_input(input *in, const char *path, const spk_read_options *options,
                               const spk_job *job, spk_error *err)
{
    file_format format = detect_file_format(in, path);
    if (!in->size) {
        error_set(err, SPK_BAD_INPUT, "is empty");
    } else if (format == UNKNOWN) {
        error_set(err, SPK_BAD_INPUT,
                  "is not a network: neither JSON, a table, nor an HDF5 file of NIR, netx or Keras");
    } else if (format != TABLE && has_table_options(&options->table)) {
        error_set(err, SPK_BAD_INPUT,
                  "is no connection table, so options such as --columns and --neuron do not apply");
    } else if ((format == HDF5 || format == ZIP) && !input_is_plain_file(in)) {
        error_set(err, SPK_BAD_INPUT, "%s cannot be read from a pipe or through gzip; unpack it into a file",
                  format == ZIP ? "a zip archive" : "HDF5");
    } else if (format == HDF5 || format == ZIP) {
        return (format == ZIP ? import_zip : import_hdf5)(path, options, job, err);
    } else if (format == JSON || check_rounding_options(options, err)) {
        note_idle_import_options(options);
        return format == JSON ? read_json(in, path, options, job, err)
                              : read_connections(in, options, job, err);
    }
    return NULL;
}

spk_network *spk_network_read(const char *path, const spk_read_options *options, const spk_job *job,
                              spk_error *err)
{
    static const spk_read_options defaults = {0};
    input in;
    spk_network *network =
        input_open(&in, path, err) ? read_input(&in, path, options ? options : &defaults, job, err) : NULL;
    input_close(&in);
    if (network && network_add_file(network, path, err) && note_wrapping_sums(network, options, err))
        return network;
    spk_network_free(network);
    error_prefix(err, "%s: ", path);
    return NULL;
}
