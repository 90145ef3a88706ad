#include "support/small_hdf5.h"

#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/scratch.h"

enum { MOST_AXES = 6, MOST_VALUES = 1024 };

const char *const small_hdf5_texts[SMALL_HDF5_COUNT] = {
    [SMALL_NIR] = "node/type \"NIRGraph\n"
                  "node/edges \"in|pool|pool|conv|conv|a|a|flat|flat|fc|fc|wait|wait|mix|mix|s|s|out\n"
                  "node/nodes/in/type \"Input\n"
                  "node/nodes/in/shape [3] 2 6 5\n"
                  "node/nodes/pool/type \"AvgPool2d\n"
                  "node/nodes/pool/kernel_size [] 2\n"
                  "node/nodes/pool/stride [2] 2 1\n"
                  "node/nodes/conv/type \"Conv2d\n"
                  "node/nodes/conv/weight [2 1 2 2] 0.5 -0.3 0.7\n"
                  "node/nodes/conv/groups [] 2\n"
                  "node/nodes/conv/padding [2] 1 0\n"
                  "node/nodes/conv/dilation [2] 1 1\n"
                  "node/nodes/conv/bias [2] 0.1 0.2\n"
                  "node/nodes/a/type \"LIF\n"
                  "node/nodes/a/tau [] 0.001\n"
                  "node/nodes/a/r [] 10\n"
                  "node/nodes/a/v_threshold [2] 1 2\n"
                  "node/nodes/flat/type \"Flatten\n"
                  "node/nodes/flat/start_dim [] 0\n"
                  "node/nodes/fc/type \"Affine\n"
                  "node/nodes/fc/weight [3 24] 0.4 -0.9 0.1 0.3 0.2\n"
                  "node/nodes/fc/bias [3] 0.1\n"
                  "node/nodes/wait/type \"Delay\n"
                  "node/nodes/wait/delay [3] 0 0.0002\n"
                  "node/nodes/mix/type \"Linear\n"
                  "node/nodes/mix/weight [2 3] 1 -2\n"
                  "node/nodes/s/type \"NIRGraph\n"
                  "node/nodes/s/edges \"i|b|b|back|back|b|b|o\n"
                  "node/nodes/s/nodes/i/type \"Input\n"
                  "node/nodes/s/nodes/o/type \"Output\n"
                  "node/nodes/s/nodes/back/type \"Scale\n"
                  "node/nodes/s/nodes/back/scale [2] -1 0.5\n"
                  "node/nodes/s/nodes/b/type \"CubaLIF\n"
                  "node/nodes/s/nodes/b/tau_mem [2] 0.002\n"
                  "node/nodes/s/nodes/b/tau_syn [2] 0.001 0.003\n"
                  "node/nodes/s/nodes/b/r [2] 20\n"
                  "node/nodes/s/nodes/b/v_threshold [2] 1\n"
                  "node/nodes/s/nodes/b/v_reset [2] -0.5\n"
                  "node/nodes/out/type \"Output\n",
    [SMALL_NETX] = "layer/0/type \"conv\n"
                   "layer/0/shape [3] 2 3 3\n"
                   "layer/0/weight [2 1 2 2] 2 -4 6\n"
                   "layer/0/stride [2] 2 1\n"
                   "layer/0/bias [2] 1 -1\n"
                   "layer/0/delay [18] 0 1 2 3\n"
                   "layer/0/neuron/type \"CUBA\n"
                   "layer/0/neuron/iDecay [] 4096\n"
                   "layer/0/neuron/vDecay [] 100\n"
                   "layer/0/neuron/vThMant [] 10\n"
                   "layer/0/neuron/weight_exp [] 1\n"
                   "layer/1/type \"pool\n"
                   "layer/1/shape [3] 2 2 2\n"
                   "layer/1/kernelSize [] 2\n"
                   "layer/1/weight [] 8\n"
                   "layer/1/neuron/type \"LOIHI\n"
                   "layer/1/neuron/iDecay [] 1024\n"
                   "layer/1/neuron/vDecay [] 100\n"
                   "layer/1/neuron/vThMant [] 10\n"
                   "layer/1/neuron/wgtExp [] -1\n"
                   "layer/2/type \"recurrent\n"
                   "layer/2/shape [1] 2\n"
                   "layer/2/weight [2 8] 2 4 -6\n"
                   "layer/2/recWeight [2 2] -2\n",
    [SMALL_KERAS] =
        "@model_config \"{\"class_name\":\"Model\",\"config\":{\"output_layers\":[[\"d\",0,0]],\"layers\":["
        "{\"class_name\":\"InputLayer\",\"config\":{\"name\":\"i\",\"batch_shape\":[null,3,4,2]}},"
        "{\"class_name\":\"ZeroPadding2D\",\"config\":{\"name\":\"z\",\"padding\":[[1,0],[0,1]]},"
        "\"inbound_nodes\":[[\"i\",0,0]]},"
        "{\"class_name\":\"Conv2D\",\"config\":{\"name\":\"c\",\"activation\":\"relu\"},\"inbound_nodes\":[["
        "\"z\",0,0]]"
        "},"
        "{\"class_name\":\"BatchNormalization\",\"config\":{\"name\":\"n\"},\"inbound_nodes\":[[\"c\",0,0]]},"
        "{\"class_name\":\"Add\",\"config\":{\"name\":\"a\"},\"inbound_nodes\":[[[\"i\",0,0],[\"n\",0,0]]]},"
        "{\"class_name\":\"Sequential\",\"config\":{\"name\":\"s\",\"layers\":["
        "{\"class_name\":\"AveragePooling2D\",\"config\":{\"name\":\"p\",\"pool_size\":2,\"padding\":"
        "\"same\"}},"
        "{\"class_name\":\"Reshape\",\"config\":{\"name\":\"r\",\"target_shape\":[-1]}}]},"
        "\"inbound_nodes\":[[\"a\",0,0]]},"
        "{\"class_name\":\"Dense\",\"config\":{\"name\":\"d\",\"use_bias\":false,\"activation\":\"relu\"},"
        "\"inbound_nodes\":[[\"s\",0,0]]}]}}\n"
        "model_weights/c/kernel [2 2 2 2] 0.3 -0.2 0.9\n"
        "model_weights/c/bias [2] 0.1\n"
        "model_weights/c@weight_names \"kernel|bias\n"
        "model_weights/n/all [2] 0.5 2\n"
        "model_weights/n@weight_names \"all|all|all|all\n"
        "model_weights/s/unused [] 0\n"
        "model_weights/s@weight_names \"unused\n"
        "model_weights/d/kernel [8 3] 0.1 0.7 -0.4 0.2\n"
        "model_weights/d@weight_names \"kernel\n",
};

static void write_item(hid_t file, char *path, hid_t type, int rank, const hsize_t *axes, const void *data)
{
    hid_t space = H5Screate_simple(rank, axes, NULL), links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    char *name = strchr(path, '@');
    if (name) {
        *name++ = '\0';
        hid_t attribute = H5Acreate_by_name(file, *path ? path : "/", name, type, space, H5P_DEFAULT,
                                            H5P_DEFAULT, H5P_DEFAULT);
        H5Awrite(attribute, type, data);
        H5Aclose(attribute);
    } else {
        hid_t dataset = H5Dcreate2(file, path, type, space, links, H5P_DEFAULT, H5P_DEFAULT);
        H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
        H5Dclose(dataset);
    }
    H5Pclose(links);
    H5Sclose(space);
}

static void write_strings(hid_t file, char *path, char *text)
{
    const char *strings[MOST_VALUES];
    hsize_t count = 0;
    while (text && count < MOST_VALUES)
        strings[count++] = strsep(&text, "|");
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    write_item(file, path, type, 1, &count, (const void *)strings);
    H5Tclose(type);
}

static void write_numbers(hid_t file, char *path, char *text)
{
    hsize_t axes[MOST_AXES], count = 1;
    int rank = 0;
    for (; *text != ']'; rank++) {
        if (rank == MOST_AXES)
            return;
        axes[rank] = strtoull(text, &text, 10);
        if (axes[rank] > MOST_VALUES || (count *= axes[rank]) > MOST_VALUES)
            return;
    }
    double numbers[MOST_VALUES];
    char *next = ++text;
    for (hsize_t i = 0; i < count; i++)
        numbers[i] = strtod(*next ? next : text, &next);
    write_item(file, path, H5T_NATIVE_DOUBLE, rank, axes, numbers);
}

spk_read_options small_hdf5_options(int which)
{
    static const uint8_t pixels[2][3 * 4 * 2] = {{9, 1, 0, 4, 7, 7, 2}, {0, 3, 8, 8, 1, 0, 0, 5, 6}};
    if (which == SMALL_NIR)
        return (spk_read_options){.framework = "nir", .dt = 1e-4};
    if (which == SMALL_NETX)
        return (spk_read_options){.input_rank = 3, .input_shape = {1, 6, 4}};
    return (spk_read_options){.calibration = {pixels, SPK_UINT8, 2, {2, 3 * 4 * 2}}};
}

const char *small_hdf5(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    char *copy = strdup(text);
    (void)remove(path);
    H5E_BEGIN_TRY
    {
        hid_t file = H5Fcreate(path, H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
        for (char *rest = copy; rest;) {
            char *value = strsep(&rest, "\n"), *place = strsep(&value, " ");
            if (value && (*value == '"' || *value == '['))
                (*value == '"' ? write_strings : write_numbers)(file, place, value + 1);
        }
        H5Fclose(file);
    }
    H5E_END_TRY
    free(copy);
    return path;
}
