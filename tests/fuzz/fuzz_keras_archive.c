/* Takes each input as a .keras file: its first line is the configuration, and the rest the text of the
 * weights. */
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include <synpack/synpack.h>

#include "fuzzer.h"
#include "support/scratch.h"
#include "support/small_hdf5.h"

static const char SOUND[] =
    "{\"class_name\":\"Sequential\",\"config\":{\"name\":\"m\",\"layers\":["
    "{\"class_name\":\"InputLayer\",\"config\":{\"name\":\"i\",\"batch_shape\":[null,3,4,2]}},"
    "{\"class_name\":\"Conv2D\",\"config\":{\"name\":\"c\",\"activation\":\"relu\"}},"
    "{\"class_name\":\"Sequential\",\"config\":{\"name\":\"s\",\"layers\":["
    "{\"class_name\":\"Flatten\",\"config\":{\"name\":\"f\"}},"
    "{\"class_name\":\"Dense\",\"config\":{\"name\":\"d\",\"use_bias\":false,\"activation\":\"relu\"}}]}},"
    "{\"class_name\":\"Dense\",\"config\":{\"name\":\"e\",\"use_bias\":false}}]}}\n"
    "layers/conv2d/vars/0 [2 2 2 2] 0.3 -0.2 0.9\n"
    "layers/conv2d/vars/1 [2] 0.1\n"
    "layers/sequential/layers/dense/vars/0 [12 3] 0.1 0.7 -0.4 0.2\n"
    "layers/dense/vars/0 [3 2] 0.5 -0.1\n";

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_text_from(SOUND, data, size, max_size, seed);
}

static const char *write_archive(const char *text)
{
    static const char *path;
    path = path ? path : scratch_path("fuzz.keras");
    size_t line = strcspn(text, "\n");
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    zip_file_add(archive, "config.json", zip_source_buffer(archive, text, line, 0), 0);
    zip_file_add(archive, "model.weights.h5",
                 zip_source_file(archive, small_hdf5("weights.h5", text + line), 0, 0), 0);
    if (zip_close(archive) != 0)
        abort();
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup(size ? (const char *)data : "", size);
    spk_error err = {0};
    spk_read_options options = small_hdf5_options(SMALL_KERAS);
    spk_network *network = spk_network_read(write_archive(text), &options, NULL, &err);
    if (!network && (err.status != SPK_BAD_INPUT || strcmp(text, SOUND) == 0))
        abort();
    spk_network_free(network);
    free(text);
    return 0;
}
