/* Fails each allocation of a call in turn. The call must report it, and leave its arguments usable. Leaks are
 * found when this runs under ASan. The linker sends the library's allocations here; see CMakeLists.txt. */
#include <errno.h>
#include <jansson.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <synpack/synpack.h>

#include "base/numbers.h"
#include "run/run.h"
#include "support/checksum.h"
#include "support/random_network.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/small_hdf5.h"
#include "support/suite.h"

/* Allocations left until the one that fails. Negative once it has, and while none should. */
static atomic_long countdown = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names */
#define WRAP(name, parameters, arguments)                                                                    \
    void *__real_##name parameters;                                                                          \
    void *__wrap_##name parameters;                                                                          \
    void *__wrap_##name parameters                                                                           \
    {                                                                                                        \
        return countdown-- == 0 ? (errno = ENOMEM, NULL) : __real_##name arguments;                          \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *block, size_t size), (block, size))
WRAP(strdup, (const char *text), (text))
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */

/* When its token buffer cannot grow, Jansson 2.14 drops a byte and goes on, and no caller can tell. So for
 * Jansson memory that has run out stays out, which it does report. */
static bool jansson_is_out;

static void *malloc_for_jansson(size_t size)
{
    void *block = jansson_is_out ? (errno = ENOMEM, NULL) : malloc(size);
    jansson_is_out = !block;
    return block;
}

static const char EXAMPLE[] = SOURCE_DIR "/data/example.json";
static const spk_job ONE_THREAD = {.threads = 1};

typedef struct subject {
    spk_network *network;
    spk_image *image;
    const char *input, *output;
    spk_read_options options;
    uint32_t checksum; /* of what the call produced */
} subject;

typedef bool operation(subject *on, spk_error *err);

static spk_sink sink_of(subject *on)
{
    return checksum_sink(&on->checksum);
}

/* A call may do without an allocation, but then its result must not change. */
static void fail_each_allocation(operation *call, subject *on)
{
    spk_error err;
    on->checksum = 0;
    ck_assert_msg(call(on, &err), "%s", err.message);
    uint32_t right = on->checksum;
    for (long index = 0, struck = true; struck; index++) {
        err = (spk_error){0};
        on->checksum = 0;
        countdown = index;
        bool done = call(on, &err);
        struck = atomic_exchange(&countdown, -1) < 0;
        jansson_is_out = false;
        if (done ? on->checksum != right : !struck || err.status != SPK_NO_MEMORY)
            ck_abort_msg("allocation %ld: %s", index, done ? "a wrong result" : err.message);
    }
}

static const char *neuron_table, *const negative[] = {"-1", NULL};

static bool read_network(subject *on, spk_error *err)
{
    spk_read_options options = on->options;
    options.quantise = strstr(on->input, "float");
    if (strstr(on->input, "matrix"))
        options.table = (spk_table_options){
            .matrix = SPK_MATRIX_ROWS, .inhibitory = {"sign", negative}, .neurons = neuron_table};
    spk_network *network = spk_network_read(on->input, &options, &ONE_THREAD, err);
    if (!network)
        return false;
    long left = atomic_exchange(&countdown, -1);
    spk_image *image = spk_network_map(network, NULL, &ONE_THREAD, err);
    ck_assert(image && spk_image_write_bytes(image, sink_of(on), err));
    spk_image_free(image);
    spk_network_free(network);
    countdown = left;
    return true;
}

static bool write_network(subject *on, spk_error *err)
{
    return spk_network_write(on->network, on->output, &ONE_THREAD, err);
}

static bool map(subject *on, spk_error *err)
{
    spk_image *image = spk_network_map(on->network, NULL, &ONE_THREAD, err);
    bool done = image && spk_image_write_bytes(image, sink_of(on), err);
    spk_image_free(image);
    return done;
}

static bool write_and_read_image(subject *on, spk_error *err)
{
    spk_image *image = spk_image_write(on->image, on->output, err) ? spk_image_read(on->output, err) : NULL;
    bool done = image && spk_image_check(image, &ONE_THREAD, err);
    spk_image_free(image);
    return done;
}

static bool verify(subject *on, spk_error *err)
{
    return spk_image_verify(on->image, on->network, &ONE_THREAD, err);
}

static bool dump(subject *on, spk_error *err)
{
    return spk_image_write_json(on->image, sink_of(on), &ONE_THREAD, err) &&
           spk_image_show(on->image, false, sink_of(on), &ONE_THREAD, err);
}

static bool trace(subject *on, spk_error *err)
{
    uint32_t last = spk_image_summary(on->image)->populations - 1;
    return spk_image_show_targets(on->image, 0, 0, SPK_SHOW_TEXT, sink_of(on), err) &&
           spk_image_show_sources(on->image, last, 0, SPK_SHOW_JSON, sink_of(on), &ONE_THREAD, err);
}

static bool report(subject *on, spk_error *err)
{
    return spk_image_write_report(on->image, NULL, sink_of(on), &ONE_THREAD, err);
}

static bool write_results(subject *on, const spk_run *run, spk_error *err)
{
    size_t count;
    const spk_spike *spikes = spk_run_spikes(run, &count);
    spk_activity activity;
    spk_raster *raster = spk_raster_create(on->image, spk_run_steps(run), err);
    bool done = raster && spk_raster_add(raster, spikes, count, err) &&
                spk_raster_write(raster, sink_of(on), err) &&
                spk_spikes_write(on->image, spikes, count, true, sink_of(on), err) &&
                spk_run_activity(run, &ONE_THREAD, &activity, err);
    spk_raster_free(raster);
    return done;
}

static bool run_image(subject *on, spk_error *err)
{
    size_t count;
    spk_spike *spikes = spk_spikes_read(on->image, on->input, &count, err);
    spk_run *run = spikes ? spk_run_create(on->image, &ONE_THREAD, err) : NULL;
    if (run)
        spk_run_set_wrapping(run, true);
    bool done = run && spk_run_inject(run, spikes, count, err) && spk_run_set_poisson(run, 0, 0.2, 1, err) &&
                spk_run_advance(run, 20, &ONE_THREAD, err) && write_results(on, run, err);
    spk_run_free(run);
    spk_spikes_free(spikes);
    return done;
}

static bool flatten_image(subject *on, spk_error *err)
{
    spk_image *image = spk_network_map(
        on->network, &(spk_map_options){.encoder = SPK_ENCODER_DENSE2, .max_formats = SPK_MAX_FLAT_FORMATS},
        &ONE_THREAD, err);
    bool done = image && spk_image_show_flat(image, 0, 1, SPK_SHOW_JSON, sink_of(on), &ONE_THREAD, err);
    spk_image_free(image);
    return done;
}

static bool show_lists(subject *on, spk_error *err)
{
    return spk_lists_show_file(on->input, SPK_SHOW_TEXT, sink_of(on), &ONE_THREAD, err) &&
           spk_lists_show_file(on->input, SPK_SHOW_JSON, sink_of(on), &ONE_THREAD, err);
}

static bool lay_out_with(spk_encoder encoder, subject *on, spk_error *err)
{
    spk_array evens = {(const int16_t[]){2, 4, 90}, SPK_INT16, 1, {3}};
    spk_list *lists = spk_lists_encode(&(spk_list_spec){.ids = evens, .weights = evens, .kernel_ids = evens},
                                       1, encoder, 2, err);
    spk_partition partition = {
        0, 0, 0, 1, 1, &(spk_synapse_group){1, lists}, &(spk_axon_group){.source_count = 1}};
    spk_layout *layout = lists ? spk_partition_lay_out(&partition, err) : NULL;
    spk_list *decoded = layout ? spk_core_decode_list(&layout->core, 0, err) : NULL;
    spk_format format = decoded ? decoded->entries->format : (spk_format){0};
    bool done = decoded && spk_formats_merge(&format, NULL, 1, 1, err);
    on->checksum += done ? decoded->bits : 0;
    spk_list_free(decoded);
    spk_layout_free(layout);
    spk_list_free(lists);
    return done;
}

static bool lay_out(subject *on, spk_error *err)
{
    return lay_out_with(SPK_ENCODER_OPTIMAL, on, err) && lay_out_with(SPK_ENCODER_RUNLENGTH, on, err);
}

static operation *const OPERATIONS[] = {write_network, map,      write_and_read_image, verify, dump, trace,
                                        report,        run_image};

static void try_operation(operation *call, spk_network *network)
{
    subject on = {.network = network, .output = scratch_path("output.json")};
    on.image = spk_network_map(network, NULL, NULL, NULL);
    ck_assert(on.image);
    char spikes[256];
    const char *name = spk_image_population(on.image, 0)->name;
    snprintf(spikes, sizeof spikes, "step,population,neuron\n3,%s,0\n1,%s,0\n", name, name);
    on.input = scratch_text("spikes.csv", spikes);
    fail_each_allocation(call, &on);
    spk_image_free(on.image);
    spk_network_free(network);
}

START_TEST(every_call_survives_each_failed_allocation)
{
    try_operation(OPERATIONS[_i], spk_network_read(EXAMPLE, NULL, NULL, NULL));
    for (uint64_t seed = 0; seed < 2; seed++)
        try_operation(OPERATIONS[_i], random_network(seed, 30));
}

START_TEST(reading_survives_each_failed_allocation)
{
    json_set_alloc_funcs(malloc_for_jansson, free);
    neuron_table = scratch_text("neurons.csv", "neuron,threshold,sign\n0,5,1\n1,7,-1\n");
    const char *paths[] = {
        EXAMPLE,
        scratch_text("edges.csv", "pre,post,weight,delay\na,b,3,0\nb,c,-4,2\n"),
        scratch_text("float.csv", "pre,post,weight\n0,1,0.3\n1,2,-0.75\n"),
        scratch_text("comment.csv", "# i j delay w\n0 1 2 5\n# the end\n"),
        scratch_text("float_matrix.csv", ",0,1\n0,0,0.3\n1,0.7123,0\n"),
        scratch_text("matrix.mtx", "%%MatrixMarket matrix coordinate integer general\n2 2 1\n2 1 4\n"),
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        fail_each_allocation(read_network, &(subject){.input = paths[i]});
}

static const char *own_chip_image;

static bool map_onto_own_chip(subject *on, spk_error *err)
{
    spk_map_options options = {0};
    spk_chip *chip = spk_chip_read(on->input, err);
    spk_home *rows =
        chip ? spk_assignment_read(on->network, chip, on->output, &options.assignment_count, err) : NULL;
    options.chip = chip;
    options.assignment = rows;
    on->image = rows ? spk_network_map(on->network, &options, &ONE_THREAD, err) : NULL;
    spk_image *copy = on->image && spk_image_write(on->image, own_chip_image, err)
                          ? spk_image_read(own_chip_image, err)
                          : NULL;
    bool done = copy && spk_chip_write(spk_image_summary(copy)->chip, sink_of(on), err) &&
                spk_image_write_assignment(copy, sink_of(on), &ONE_THREAD, err);
    spk_image_free(copy);
    spk_image_free(on->image);
    spk_assignment_free(rows);
    spk_chip_free(chip);
    return done;
}

START_TEST(a_chip_and_an_assignment_survive_each_failed_allocation)
{
    json_set_alloc_funcs(malloc_for_jansson, free);
    own_chip_image = scratch_path("own.spk");
    subject on = {.network = spk_network_read(EXAMPLE, NULL, NULL, NULL),
                  .input = scratch_json("chip.json", "{'synpack_chip': 1, 'mesh': [1, 1], 'compartments': "
                                                     "128, 'weight_bits': [4], 'dead_cores': ['0:1']}"),
                  .output =
                      scratch_text("kept.csv", "population,neuron,chip,core\nout,0,1,2\nedges,*,0,*\n")};
    fail_each_allocation(map_onto_own_chip, &on);
    spk_network_free(on.network);
}

static bool run_directly(subject *on, spk_error *err)
{
    spk_run *run = run_create(on->image, DIRECTLY, &ONE_THREAD, err);
    bool done = run && spk_run_advance(run, 20, &ONE_THREAD, err) && write_results(on, run, err);
    spk_run_free(run);
    return done;
}

START_TEST(a_model_survives_each_failed_allocation)
{
    json_set_alloc_funcs(malloc_for_jansson, free);
    subject on = {.input = scratch_json(
                      "model.json",
                      "{'synpack': 1, 'dt': 1, 'populations': [{'name': 'in', 'size': 9, 'host': true, "
                      "'poisson_hz': 900}, {'name': 'rare', 'size': 9, 'host': true, 'poisson_hz': 9},"
                      "{'name': 'e', 'size': 9, 'positions': {'uniform': [0, 1]}, 'cell': {'type': "
                      "'IF_curr_exp', 'v_thresh': {'normal': [-50, 1]}}}], 'projections': ["
                      "{'from': 'in', 'to': 'e', 'type': 'one_to_one', 'weights': 1}, {'from': 'rare', 'to': "
                      "'e', 'type': 'random', 'in_degree': 2, 'weights': 1},"
                      "{'from': 'e', 'to': 'e', 'type': 'random', 'probability': 1, 'max_distance': 0.5, "
                      "'weights': {'normal': [0, 1]}, 'delays': 2}]}")};
    fail_each_allocation(read_network, &on);
    const char *path = on.input;
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++)
        try_operation(OPERATIONS[i], must_read(path, NULL));
    on.network = must_read(path, NULL);
    on.image = spk_network_map(on.network, NULL, NULL, NULL);
    fail_each_allocation(run_directly, &on);
    spk_image_free(on.image);
    spk_network_free(on.network);
}

static bool evaluate(subject *on, spk_error *err)
{
    static const float x[2 * 60] = {0.5F, 1, 0, 2, 0.25F, [70] = 3};
    spk_data data = {{x, SPK_FLOAT32, 2, {2, spk_image_population(on->image, 0)->size}},
                     {(uint8_t[]){0, 1}, SPK_UINT8, 1, {2}}};
    spk_evaluation *result = spk_network_evaluate(on->network, on->image, &data,
                                                  &(spk_eval_options){.steps = 5}, &ONE_THREAD, err);
    bool done = result && spk_evaluation_show(result, SPK_SHOW_TEXT, sink_of(on), err) &&
                spk_evaluation_write_predictions(result, sink_of(on), err);
    spk_evaluation_free(result);
    return done;
}

START_TEST(importing_and_evaluating_survive_each_failed_allocation)
{
    json_set_alloc_funcs(malloc_for_jansson, free);
    subject on = {.input = small_hdf5("model.h5", small_hdf5_texts[_i]), .options = small_hdf5_options(_i)};
    static const float frame[60] = {9, -20};
    if (_i == SMALL_NIR)
        on.options.calibration = (spk_array){frame, SPK_FLOAT32, 2, {1, 60}};
    fail_each_allocation(read_network, &on);
    on.network = spk_network_read(on.input, &on.options, NULL, NULL);
    on.image = spk_network_map(on.network, NULL, NULL, NULL);
    fail_each_allocation(evaluate, &on);
    spk_image_free(on.image);
    spk_network_free(on.network);
}

START_TEST(encoding_survives_each_failed_allocation)
{
    subject on = {.network = spk_network_read(EXAMPLE, NULL, NULL, NULL),
                  .input = SOURCE_DIR "/data/lists.json"};
    fail_each_allocation(flatten_image, &on);
    fail_each_allocation(show_lists, &on);
    fail_each_allocation(lay_out, &on);
    spk_network_free(on.network);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, importing_and_evaluating_survive_each_failed_allocation, 0, SMALL_HDF5_COUNT);
    tcase_add_test(tests, encoding_survives_each_failed_allocation);
    tcase_add_loop_test(tests, every_call_survives_each_failed_allocation, 0, COUNT_OF(OPERATIONS));
    tcase_add_test(tests, a_model_survives_each_failed_allocation);
    tcase_add_test(tests, a_chip_and_an_assignment_survive_each_failed_allocation);
    tcase_add_test(tests, reading_survives_each_failed_allocation);
}
