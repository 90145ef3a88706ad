#include "import/import.h"

#include "import/formats.h"
#include "import/h5.h"

static bool read_format(importer *im, void *context)
{
    if (h5_has(im, "", "node"))
        return nir_read(im, context);
    if (im->options->dt != 0)
        note(im->options, "the time step (--dt) has no effect: only a NIR file needs one");
    if (h5_root_has_attribute(im, "model_config"))
        return keras_read(im, context);
    if (h5_has(im, "", "layer"))
        return netx_read(im, context);
    if (h5_root_has_attribute(im, "layer_names") || h5_has(im, "", "layers"))
        return fail_input(im->err,
                          "holds Keras weights without their model; save it with model.save(\"x.h5\")");
    return fail_input(im->err, "is HDF5, but has no /node (NIR), /layer (netx) or model_config (Keras)");
}

spk_network *import_hdf5(const char *path, const spk_read_options *options, spk_error *err)
{
    importer im = {.options = options, .err = err};
    model m = {0};
    spk_network *network = h5_with_file(&im, path, read_format, &m) ? model_build(&im, &m) : NULL;
    pool_free(&im.memory);
    return network;
}
