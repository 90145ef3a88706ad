#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "network/build.h"
#include "read/npy.h"
#include "support/reading.h"
#include "support/same_network.h"
#include "support/scratch.h"
#include "support/suite.h"

typedef struct text_pair {
    const char *given, *expected;
} text_pair;

static const char *file_with_projection(const char *keys)
{
    return scratch_json(
        "net.json",
        "{'synpack': 1, 'populations': [{'name': 'input', 'size': 2, 'host': true}, {'name': 'cells', "
        "'size': 3},"
        "{'name': 'big', 'shape': [4, 4, 2]}, {'name': 'small', 'shape': [2, 2, 2]}, {'name': 'long', "
        "'shape': [6, 2]},"
        "{'name': 'short', 'shape': [2, 3], 'channels_first': true}, {'name': 'deep', 'shape': [1, 1, 1, 2]},"
        "{'name': 'huge', 'size': 100000}], 'projections': [{%s}]}",
        keys);
}

#define DENSE "'from': 'input', 'to': 'cells', 'type': 'dense', "
#define SPARSE "'from': 'input', 'to': 'cells', 'type': 'sparse', "
#define CONV "'from': 'big', 'to': 'small', 'type': 'conv', "

START_TEST(a_faulty_file_is_refused_with_the_place)
{
    static const text_pair cases[] = {
        {"", "is empty"},
        {"PK\3\4", "cannot be opened as a zip archive"},
        {"\xff\xfe{", "is UTF-16 text; save it as UTF-8"},
        {"{'synpack': 1,\n}", "line 2, column 1: "},
        {"{'synpack': 1, 'synpack': 1}", "line 1, column 24: duplicate object key"},
        {"{'name': 'caf\xe9'}", "line 1, column 13: the text is not UTF-8"},
        {"[]", "is not a network file: it lacks \"synpack\": 1"},
        {"{'synpack': 2, 'layers': []}", "synpack: version 2 is later than this release reads (1)"},
        {"{'synpack': 1, 'population': []}", "population: unknown key; did you mean \"populations\"?"},
        {"{'synpack': 1, 'zzz': 0}", "zzz: unknown key; known here: synpack, name, populations, projections"},
        {"{'synpack': 1}", "populations: has 0, but needs 1 to 1048576"},
        {"{'synpack': 1, 'populations': {}}", "populations: needs a list, but is an object"},
        {"{'synpack': 1, 'populations': [3]}", "populations[0]: needs an object, but is a number"},
        {"{'synpack': 1, 'populations': [{'name': 'a', 'size': 1}], 'projections': [[]]}",
         "projections[0]: needs an object, but is a list"},
        {"{'synpack': 1, 'populations': [{'name': 'a', 'size': 1}, {'name': 'a', 'size': 1}]}",
         "populations[1].name: another population is named \"a\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        must_refuse(scratch_json("net.json", "%s", cases[i].given), cases[i].expected);
    must_refuse(scratch_path("absent.json"), "cannot read: No such file or directory");
    must_refuse(scratch_path(""), "cannot read: Is a directory");
    must_refuse(scratch_bytes("net.spk", "a\0b", 3), "is not a network");
    must_refuse(scratch_gzip("net.nir.gz", "\x89HDF\r\n\x1a\n", "", 0),
                "HDF5 cannot be read from a pipe or through gzip");
}
END_TEST

START_TEST(a_faulty_population_is_refused_with_the_place)
{
    static const text_pair cases[] = {
        {"'host': true", "size: missing"},
        {"'size': 0", "size: 0 is under the limit of 1"},
        {"'size': 2.5", "size: 2.5 is not an integer"},
        {"'size': '2'", "size: needs an integer, but is a string"},
        {"'size': 5, 'shape': [2, 3]", "size: 5 does not agree with the shape [2, 3]"},
        {"'shape': []", "shape: has 0 numbers, but needs 1 to 8"},
        {"'shape': [2, -1]", "shape[1]: -1 is under the limit of 1"},
        {"'shape': [65536, 65536, 65536, 65536]",
         "shape: [65536, 65536, 65536, 65536] takes the network over the limit of 268435456 neurons"},
        {"'size': 2, 'host': 1", "host: needs true or false, but is a number"},
        {"'size': 2, 'neuron': null", "neuron: needs an object, but is null"},
        {"'size': 2, 'neuron': {'treshold': 1}", "neuron.treshold: unknown key; did you mean \"threshold\"?"},
        {"'size': 2, 'neuron': {'reset': 'Soft'}",
         "neuron.reset: \"Soft\" is unknown; did you mean \"soft\"?"},
        {"'size': 2, 'neuron': {'threshold': [1, 131072]}",
         "neuron.threshold[1]: 131072 is over the chip's limit of 131071"},
        {"'size': 2, 'neuron': {'refractory': 0}",
         "neuron.refractory: 0 steps is under the chip's limit of 1"},
        {"'size': 2, 'neuron': {'voltage_decay': 4097}",
         "neuron.voltage_decay: 4097 is over the chip's limit of 4096"},
        {"'size': 2, 'neuron': {'current_decay': 4096}",
         "neuron.current_decay: 4096 is over the chip's limit of 4095"},
        {"'size': 2, 'neuron': {'reset': 'soft', 'threshold': 32641}",
         "neuron.threshold: 32641 is over a soft reset's limit of 32640"},
        {"'size': 2, 'bias': -4097", "bias: -4097 is under the chip's limit of -4096"},
        {"'size': 2, 'bias_exp': 8", "bias_exp: 8 is over the chip's limit of 7"},
        {"'size': 2, 'bias': [1, 2, 3]", "bias: has shape [3], but needs one value, or one per neuron (2)"},
        {"'shape': [3, 2], 'bias': [[1, 2, 3], [4, 5, 6]]",
         "bias: has shape [2, 3], but needs one value, one per channel (2), or one per neuron (6"},
        {"'size': 2, 'rate': [1, -0.5]", "rate[1]: -0.5 is not a rate from 0 to 1000000"},
        {"'size': 2, 'names': ['x']", "names: has 1, but needs one per neuron (2)"},
        {"'size': 2, 'names': ['x', 2]", "names[1]: needs a string, but is a number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char expected[256];
        snprintf(expected, sizeof expected, "populations[0].%s", cases[i].expected);
        must_refuse(
            scratch_json("net.json", "{'synpack': 1, 'populations': [{'name': 'a', %s}]}", cases[i].given),
            expected);
    }
}
END_TEST

START_TEST(a_faulty_projection_is_refused_with_the_place)
{
    static const text_pair cases[] = {
        {"'from': 'input'", "type: missing"},
        {"'tpye': 'dense'", "tpye: unknown key; did you mean \"type\"?"},
        {"'type': 'conv2d'", "type: \"conv2d\" is unknown; did you mean \"conv\"?"},
        {"'type': 'dense', 'from': 'input'", "to: missing"},
        {"'type': 'dense', 'from': 'inptu', 'to': 'cells'",
         "from: no population is named \"inptu\"; did you mean \"input\"?"},
        {"'type': 'dense', 'from': 'cells', 'to': 'input'", "to: \"input\" is a host population"},
        {"'type': 'dense', 'from': 'huge', 'to': 'huge', 'weights': 1",
         "weights: [100000, 100000] is over the limit of 2147483647"},
        {"'type': 'one_to_one', 'from': 'input', 'to': 'cells', 'weights': 1",
         "to: one_to_one needs equal sizes"},
        {DENSE "'delays': 1", "weights: missing"},
        {DENSE "'weights': 1, 'pre': [0]", "pre: unknown key"},
        {DENSE "'weights': 'w.npy'",
         "weights: needs a number, a list, {\"file\": ...} or a distribution, but is a string"},
        {DENSE "'weights': {'path': 'w.npy'}", "weights.path: unknown key"},
        {DENSE "'weights': [[1, 2], [3, 4], [5, 6]]",
         "weights: has shape [3, 2], but needs [2, 3]: a row per source, a column per target; transpose it"},
        {DENSE "'weights': [[1, 2, 3], [4, 5]]",
         "weights[1]: has 2 elements, but the lists before it have 3"},
        {DENSE "'weights': [[1, 2, 3], 4]", "weights[1]: needs a list"},
        {DENSE "'weights': [[1, 2, 3], [4, 5, null]]", "weights[1][2]: needs a number, but is null"},
        {DENSE "'weights': [[1, 2, 3], [4, 5.5, 6]]",
         "weights[1][1]: 5.5 is not an integer; ask for quantisation (--quantise)"},
        {DENSE "'weights': [[[[[[[[[1]]]]]]]]]", "weights: is nested deeper than the limit of 8"},
        {DENSE "'weights': 1, 'weight_exp': -8", "weight_exp: -8 is under the limit of -7"},
        {DENSE "'weights': 1, 'delays': -1", "delays: -1 steps is under the chip's limit of 0"},
        {SPARSE "'weights': 1, 'pre': [0]", "post: missing"},
        {SPARSE "'weights': 1, 'pre': [0, 1], 'post': [0]",
         "post: has shape [1], but needs [2]: one per edge"},
        {SPARSE "'weights': [1], 'pre': [0, 1], 'post': [0, 0]", "weights: has shape [1], but needs [2]"},
        {SPARSE "'weights': 1, 'pre': [0, 2], 'post': [0, 0]",
         "pre[1]: 2 is over the source population's limit of 1"},
        {SPARSE "'weights': 1, 'pre': [1, 0], 'post': [3, 0]",
         "post[0]: 3 is over the target population's limit of 2"},
        {SPARSE "'weights': 1, 'pre': [1, 0], 'post': 0, 'delays': [0, 70]",
         "delays[1]: 70 steps is over the chip's limit of 62"},
        {CONV "'weights': 1", "weights: one number needs the size of the kernel"},
        {CONV "'weights': [1]", "weights: has shape [1], but a kernel is"},
        {CONV "'weights': [[[[1, 2]]]]", "weights: has shape [1, 1, 1, 2], but needs [height, width, 2, 2]"},
        {CONV "'weights': [[[[1, 2]]]], 'groups': 2, 'kernel': 3",
         "kernel: is [3, 3], but the weights have shape [1, 1, 1, 2]"},
        {CONV "'weights': 1, 'kernel': 2", "to: \"small\" has a height of 2, but the convolution gives 3"},
        {CONV "'weights': 1, 'kernel': [3, 5]", "weights: the kernel spans a width of 5, but \"big\" has 4"},
        {CONV "'weights': 1, 'kernel': 3, 'groups': 3", "groups: 3 must divide the channels"},
        {CONV "'weights': 1, 'kernel': 3, 'stride': 0", "stride: 0 is under the limit of 1"},
        {CONV "'weights': 1, 'kernel': 3, 'stride': [1, 1, 1]", "stride: has 3 numbers"},
        {CONV "'weights': 1, 'kernel': 3, 'dilation': 70000", "dilation: 70000 is over the limit of 65536"},
        {CONV "'weights': 1, 'kernel': 2e9", "weights: the dilated kernel's height is over the limit"},
        {CONV "'weights': 1, 'kernel': 3, 'padding': 2e9", "padding: 2000000000 is over the limit"},
        {CONV "'weights': 1, 'kernel': 3, 'padding': [1, 1, 1]", "padding: has 3 numbers"},
        {CONV "'weights': 1, 'kernel': 3, 'padding': 'full'",
         "padding: \"full\" is unknown; known here: valid, same"},
        {"'from': 'deep', 'to': 'small', 'type': 'conv', 'weights': 1", "from: has 4 axes"},
        {"'from': 'big', 'to': 'small', 'type': 'pool'", "kernel: missing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char expected[256];
        snprintf(expected, sizeof expected, "projections[0].%s", cases[i].expected);
        must_refuse(file_with_projection(cases[i].given), expected);
    }
}
END_TEST

#define LINE "'from': 'long', 'to': 'short', "

START_TEST(conveniences_mean_their_plain_forms)
{
    static const text_pair cases[] = {
        {DENSE "'weights': 3.0, 'delays': [[2, 2, 2], [2, 2, 2e0]]",
         DENSE "'weights': [[3, 3, 3], [3, 3, 3]], 'delays': 2"},
        {SPARSE "'weights': 1e2, 'pre': 1, 'post': [2, 0]",
         SPARSE "'weights': [100, 100], 'pre': [1, 1], 'post': [2, 0]"},
        {CONV "'weights': 1, 'kernel': 3, 'padding': 'valid'",
         CONV "'weights': 1, 'kernel': [3, 3], 'padding': [0, 0, 0, 0]"},
        {CONV "'weights': 1, 'kernel': [3, 4], 'stride': 2, 'padding': 'same'",
         CONV "'weights': 1, 'kernel': [3, 4], 'stride': [2, 2], 'padding': [0, 1, 1, 1]"},
        {CONV "'weights': 1, 'kernel': 1, 'stride': 2, 'padding': 'same'",
         CONV "'weights': 1, 'kernel': 1, 'stride': 2"},
        {CONV "'weights': 1, 'kernel': 3, 'stride': 2, 'dilation': 2, 'padding': 'same'",
         CONV "'weights': 1, 'kernel': 3, 'stride': 2, 'dilation': [2, 2], 'padding': [1, 2, 1, 2]"},
        {CONV "'weights': 1, 'kernel': [5, 3], 'padding': [1, 0]",
         CONV "'weights': 1, 'kernel': [5, 3], 'padding': [1, 1, 0, 0]"},
        {CONV "'weights': 1, 'kernel': 5, 'padding': 1",
         CONV "'weights': 1, 'kernel': 5, 'padding': [1, 1, 1, 1]"},
        {"'from': 'big', 'to': 'small', 'type': 'pool', 'kernel': 2, 'weights': 5",
         CONV "'weights': [[[[5, 5]], [[5, 5]]], [[[5, 5]], [[5, 5]]]], 'groups': 2, 'stride': [2, 2]"},
        {LINE "'type': 'pool', 'kernel': 2",
         LINE "'type': 'conv', 'weights': [[[[1, 1]], [[1, 1]]]], 'groups': 2, 'stride': [1, 2]"},
        {LINE "'type': 'conv', 'weights': [[[1, 2]], [[3, 4]]], 'groups': 2, 'stride': 2, 'padding': [1, 0]",
         LINE "'type': 'conv', 'weights': [[[[1, 2]], [[3, 4]]]], 'groups': 2, 'stride': [1, 2], 'padding': "
              "[0, 0, 1, 0]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        spk_network *short_form = must_read(file_with_projection(cases[i].given), NULL);
        spk_network *plain = must_read(file_with_projection(cases[i].expected), NULL);
        ck_assert_msg(same_network(short_form, plain), "%s", cases[i].given);
        spk_network_free(short_form);
        spk_network_free(plain);
    }
}
END_TEST

START_TEST(a_file_may_be_gzipped_or_marked_or_named_anything)
{
    const char *text = file_content(SOURCE_DIR "/data/example.json", NULL);
    spk_network *clean = must_read(SOURCE_DIR "/data/example.json", NULL);
    const char *paths[] = {scratch_gzip("a b.json.gz", "\xef\xbb\xbf", text, 1),
                           scratch_text("network", text)};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        spk_network *network = must_read(paths[i], NULL);
        ck_assert(same_network(clean, network));
        spk_network_free(network);
    }
    spk_network_free(clean);
    size_t size;
    const char *packed = file_content(paths[0], &size);
    must_refuse(scratch_bytes("cut.json.gz", packed, size - 1), "its gzip data is cut short");
}
END_TEST

START_TEST(options_without_effect_are_noted_or_refused)
{
    char notes[NOTES_SIZE];
    spk_read_options options = noting_into(notes);
    spk_network_free(must_read(SOURCE_DIR "/data/ring.json", &options));
    ck_assert_str_eq(notes, "");
    options.dt = 1;
    spk_network_free(must_read(SOURCE_DIR "/data/ring.json", &options));
    ck_assert(strstr(notes, "--dt"));
    spk_error refusal;
    options.weight_bits = 4;
    ck_assert_ptr_null(spk_network_read(SOURCE_DIR "/data/ring.json", &options, NULL, &refusal));
    ck_assert(strstr(refusal.message, "--weight-bits needs --quantise"));
}
END_TEST

START_TEST(a_hosts_bias_is_not_dropped_silently)
{
    char notes[NOTES_SIZE];
    spk_read_options options = noting_into(notes);
    spk_network_free(must_read(
        scratch_json(
            "net.json",
            "{'synpack': 1, 'populations': [{'name': 'a', 'size': 2, 'host': true, 'bias': [0, 1]}]}"),
        &options));
    ck_assert_str_eq(notes, "\"a\" is on the host, so its bias has no effect\n");
}
END_TEST

START_TEST(quantising_keeps_weights_in_proportion_to_the_threshold)
{
    const char *path = scratch_json(
        "net.json",
        "{'synpack': 1, 'populations': [{'name': 'a', 'size': 2, 'neuron': {'threshold': 1.5}}],"
        "'projections': [{'from': 'a', 'to': 'a', 'type': 'one_to_one', 'weights': [0.75, -0.3]}]}");
    spk_network *network = must_read(path, &(spk_read_options){.quantise = true});
    double threshold = network->populations.items[0].threshold.values[0];
    ck_assert_double_eq_tol(network->projections.items[0].weights[0] / threshold, 0.5, 0.005);
    ck_assert_double_eq_tol(network->projections.items[0].weights[1] / threshold, -0.2, 0.005);
    spk_network_free(network);
}
END_TEST

static bool cut_short(void *path, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage, (void)done, (void)total;
    return truncate(path, 0) == 0;
}

START_TEST(an_array_file_that_shrinks_while_it_is_read_is_an_error)
{
    npy_header header = npy_header_for(&(spk_array){NULL, SPK_INT8, 2, {2, 3}});
    const char *array = scratch_bytes("w.npy", header.bytes, header.size + 6);
    spk_job job = {.progress = cut_short, .context = (void *)array};
    spk_error err;
    ck_assert(
        !spk_network_read(file_with_projection(DENSE "'weights': {'file': 'w.npy'}"), NULL, &job, &err));
    ck_assert_msg(strstr(err.message, "projections[0].weights: the file was cut short"), "%s", err.message);
}
END_TEST

static bool fetch_then_change(const void *sources, const spk_array *array, size_t first, size_t count,
                              void *room, const void **elements, spk_error *err)
{
    (void)err;
    *elements = memcpy(room, array_element(array, first), array->rank ? count : 1);
    if (array->data == sources)
        memset((void *)sources, 1, count);
    return true;
}

START_TEST(sources_that_change_between_two_passes_are_an_error)
{
    int8_t sources[] = {1, 0, 0}, one = 1;
    spk_network *network = must_read(file_with_projection(DENSE "'weights': 1"), NULL);
    spk_projection_spec spec = {.from = "input",
                                .to = "cells",
                                .type = SPK_PROJECTION_SPARSE,
                                .pre = {sources, SPK_INT8, 1, {3}},
                                .post = {.data = &one, .type = SPK_INT8},
                                .weights = {.data = &one, .type = SPK_INT8}};
    spk_error err;
    ck_assert(!network_add_projection(network, &spec, &(array_feed){fetch_then_change, sources}, &err));
    ck_assert_str_eq(err.message, "pre: changed while it was read");
    spk_network_free(network);
}
END_TEST

/* These files must stay as they are: every later release has to read them. */
START_TEST(version_1_files_keep_their_meaning)
{
    spk_network *network = must_read(SOURCE_DIR "/tests/version1/network.json", NULL);
    const population *maps = &network->populations.items[1], *cells = &network->populations.items[2];
    ck_assert(network->populations.items[0].host && maps->channels_first && maps->soft_reset);
    ck_assert(maps->height == 2 && maps->width == 3 && maps->channels == 2);
    ck_assert_int_eq(neuron_profile(maps, 6).threshold, 90);
    spk_profile profile = neuron_profile(cells, 1);
    ck_assert(profile.threshold == 512 && profile.current_decay == 1024 && profile.voltage_decay == 128 &&
              profile.refractory == 3);
    ck_assert(parameter_at(cells, &cells->bias, 2) == -5 && cells->bias_exp.values[0] == 2 &&
              neuron_rate(cells, 0) == 0.25F);
    ck_assert_str_eq(cells->names[2], "\xce\xb3");

    const projection *conv = network->projections.items, *dense = conv + 1, *sparse = conv + 2,
                     *single = conv + 3;
    ck_assert(conv->weight_count == 8 && conv->weights[7] == -8 && conv->y.stride == 2 &&
              conv->x.dilation == 2 && conv->x.pad_before == 1 && conv->groups == 2);
    ck_assert(dense->weights[1] == -17 && dense->weights[35] == 17 && dense->max_delay == 4);
    ck_assert(sparse->row_start[1] == 2 && sparse->post[2] == 0 && sparse->weights[2] == -2 &&
              sparse->delays[2] == 62);
    ck_assert(single->weights[2] == 32640);
    spk_network_info info;
    spk_network_describe(network, &info);
    ck_assert_uint_eq(info.file_count, 3);
    spk_network_free(network);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_faulty_file_is_refused_with_the_place);
    tcase_add_test(tests, a_faulty_population_is_refused_with_the_place);
    tcase_add_test(tests, a_faulty_projection_is_refused_with_the_place);
    tcase_add_test(tests, conveniences_mean_their_plain_forms);
    tcase_add_test(tests, a_file_may_be_gzipped_or_marked_or_named_anything);
    tcase_add_test(tests, options_without_effect_are_noted_or_refused);
    tcase_add_test(tests, a_hosts_bias_is_not_dropped_silently);
    tcase_add_test(tests, quantising_keeps_weights_in_proportion_to_the_threshold);
    tcase_add_test(tests, an_array_file_that_shrinks_while_it_is_read_is_an_error);
    tcase_add_test(tests, sources_that_change_between_two_passes_are_an_error);
    tcase_add_test(tests, version_1_files_keep_their_meaning);
}
