#include "import/import.h"

#include "import/formats.h"
#include "import/h5.h"
#include "import/to_network.h"

typedef enum import_format { OTHER_FORMAT, NIR, NETX, KERAS } import_format;

static void note_idle(const spk_read_options *options, import_format format)
{
    if (format != NIR && format != OTHER_FORMAT && options->dt != 0)
        note(options, "the time step (--dt) has no effect: only a NIR file needs one");
    if (format != NIR && options->framework)
        note(options, "the framework (--framework) has no effect: only a NIR file leaves it open");
    if (format != KERAS && format != NIR && options->calibration.type)
        note(options, "the data (--calibrate) has no effect: only Keras and NIR files take it");
    if (format == OTHER_FORMAT && options->input_rank)
        note(options, "the input's shape (--input-shape) has no effect: this file leaves none open");
}

void note_idle_import_options(const spk_read_options *options)
{
    note_idle(options, OTHER_FORMAT);
}

static bool read_format(importer *im, void *context)
{
    static bool (*const readers[])(importer *,
                                   model *) = {[NIR] = nir_read, [NETX] = netx_read, [KERAS] = keras_read};
    import_format format = h5_has(im, "", "node")                      ? NIR
                           : h5_root_has_attribute(im, "model_config") ? KERAS
                           : h5_has(im, "", "layer")                   ? NETX
                                                                       : OTHER_FORMAT;
    if (format != OTHER_FORMAT) {
        note_idle(im->options, format);
        return readers[format](im, context);
    }
    if (h5_root_has_attribute(im, "layer_names") || h5_has(im, "", "layers"))
        return fail_input(im->err,
                          "holds Keras weights without their model; save it with model.save(\"x.h5\")");
    return fail_input(im->err, "is HDF5, but has no /node (NIR), /layer (netx) or model_config (Keras)");
}

static bool read_hdf5(importer *im, const char *path, model *m)
{
    return h5_with_file(im, path, read_format, m);
}

static spk_network *import_with(bool (*read)(importer *im, const char *path, model *m), const char *path,
                                const spk_read_options *options, const spk_job *job, spk_error *err)
{
    if (options->soft_reset && options->hard_reset)
        return (void)fail_input(err, "the reset cannot be both soft and hard"), NULL;
    importer im = {.options = options, .job = job, .err = err};
    model m = {0};
    spk_network *network = read(&im, path, &m) ? model_build(&im, &m) : NULL;
    pool_free(&im.memory);
    return network;
}

spk_network *import_hdf5(const char *path, const spk_read_options *options, const spk_job *job,
                         spk_error *err)
{
    return import_with(read_hdf5, path, options, job, err);
}

spk_network *import_zip(const char *path, const spk_read_options *options, const spk_job *job, spk_error *err)
{
    note_idle(options, KERAS);
    return import_with(keras_read_archive, path, options, job, err);
}
