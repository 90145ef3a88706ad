/* The network file as a whole. */
#include <math.h>

#include "base/error.h"
#include "base/job.h"
#include "base/note.h"
#include "network/attribute.h"
#include "network/network.h"
#include "quantise/quantise.h"
#include "read/json_model.h"
#include "read/json_spec.h"
#include "read/readers.h"

typedef struct document {
    spec_reader reader;
    spk_model model; /* without its populations and projections */
    const json_t *populations, *projections;
    size_t population_count, projection_count;
    const spk_job *job;
} document;

static bool read_seed(const json_t *root, uint64_t *seed, spk_error *err)
{
    const json_t *given = json_object_get(root, "seed");
    double value = 0;
    if (!key_real(root, "seed", &value, err))
        return false;
    if (value < 0 || value != floor(value) || (json_is_real(given) && value >= 0x1p63))
        return fail_input(err, "seed: %g is not a whole number from 0 to 2^63 - 1", value);
    *seed = json_is_integer(given) ? (uint64_t)json_integer_value(given) : (uint64_t)value;
    return true;
}

/* "step_ms" is the plain form's: it gives a step its length, and leaves delays in steps. */
static bool read_step(const json_t *root, spk_model *model, spk_error *err)
{
    const char *const *keys = KEYS("dt", "step_ms");
    size_t given = 0;
    if (!json_object_get(root, keys[0]) && !json_object_get(root, keys[1]))
        return true;
    if (!one_key_of(root, keys, &given, err) || !key_real(root, keys[given], &model->dt_ms, err))
        return false;
    model->delays_in_steps = given == 1;
    return check_step_ms(model->dt_ms, err) || fail_within(err, "%s", keys[given]);
}

static bool read_outline(document *doc, json_t *root, spk_error *err)
{
    static const char *const keys[] = {"synpack", "name",    "populations", "projections", "$schema",
                                       "dt",      "step_ms", "seed",        "scale",       NULL};
    int32_t version = 0;
    const char *schema;
    if (!json_object_get(root, "synpack"))
        return fail_input(err, "is not a network file: it lacks \"synpack\": %d", NETWORK_FILE_VERSION);
    if (!key_integer(root, "synpack", 1, INT32_MAX, &version, err))
        return false;
    if (version > NETWORK_FILE_VERSION)
        return fail_input(err, "synpack: version %d is later than this release reads (%d)", version,
                          NETWORK_FILE_VERSION);
    if (!check_keys(root, keys, err) || !key_text(root, "name", &doc->model.name, err) ||
        !key_text(root, "$schema", &schema, err) || !key_list(root, "populations", &doc->populations, err) ||
        !key_list(root, "projections", &doc->projections, err) || !read_step(root, &doc->model, err) ||
        !read_seed(root, &doc->model.seed, err) || !key_positive(root, "scale", &doc->reader.scale, err))
        return false;
    doc->population_count = json_array_size(doc->populations);
    doc->projection_count = json_array_size(doc->projections);
    if (doc->population_count < 1 || doc->population_count > MAX_POPULATIONS)
        return fail_input(err, "populations: has %zu, but needs 1 to %d", doc->population_count,
                          MAX_POPULATIONS);
    if (doc->projection_count > MAX_PROJECTIONS)
        return fail_input(err, "projections: %zu are over the limit of %d", doc->projection_count,
                          MAX_PROJECTIONS);
    return true;
}

static bool read_population(document *doc, size_t index, spk_population_spec *spec, spk_error *err)
{
    json_t *object = json_array_get(doc->populations, index);
    if (!json_is_object(object))
        return fail_kind(object, "an object", err) || fail_within(err, "populations[%zu]", index);
    return read_population_spec(&doc->reader, object, spec, err) ||
           fail_within(err, "populations[%zu].", index);
}

static bool read_projection(document *doc, size_t index, spk_projection_spec *spec, spk_error *err)
{
    json_t *object = json_array_get(doc->projections, index);
    if (!json_is_object(object))
        return fail_kind(object, "an object", err) || fail_within(err, "projections[%zu]", index);
    return read_projection_spec(&doc->reader, object, spec, err) ||
           fail_within(err, "projections[%zu].", index);
}

static bool names_a_file(json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (json_is_object(json_object_iter_value(at)))
            return true;
    return false;
}

/* A few digits can ask for gigabytes of weights, so such projections are checked before any is built. */
static bool weigh_inline_projections(document *doc, const spk_network *network, spk_error *err)
{
    uint64_t weights = 0;
    bool sound = true;
    for (size_t i = 0; sound && i < doc->projection_count; i++) {
        spk_projection_spec spec;
        sound = names_a_file(json_array_get(doc->projections, i)) ||
                (read_projection(doc, i, &spec, err) && weigh_projection(network, i, &spec, &weights, err));
        array_store_clear(&doc->reader.arrays.store);
    }
    return sound;
}

/* Holds the arrays of only one population or projection at a time. */
static spk_network *build_exactly(document *doc, spk_error *err)
{
    spk_network *network = create_for_model(&doc->model, err);
    bool built = network;
    for (size_t i = 0; built && i < doc->population_count; i++) {
        spk_population_spec spec;
        built = read_population(doc, i, &spec, err) && add_next_population(network, &spec, err);
        array_store_clear(&doc->reader.arrays.store);
    }
    built = built && weigh_inline_projections(doc, network, err);
    array_feed feed = array_store_feed(&doc->reader.arrays.store);
    for (size_t i = 0; built && i < doc->projection_count; i++) {
        spk_projection_spec spec;
        built = read_projection(doc, i, &spec, err) &&
                job_report(doc->job, "reading", i, doc->projection_count, err) &&
                add_next_projection(network, &spec, &feed, err);
        array_store_clear(&doc->reader.arrays.store);
    }
    if (built)
        return network;
    spk_network_free(network);
    return NULL;
}

/* A population's scale depends on all its projections, so this holds every array at once. */
static spk_network *build_whole(document *doc, const spk_read_options *options, spk_error *err)
{
    spk_population_spec *populations =
        POOL_NEW(&doc->reader.memory, spk_population_spec, doc->population_count);
    spk_projection_spec *projections =
        POOL_NEW(&doc->reader.memory, spk_projection_spec, doc->projection_count);
    bool read = (populations && projections) || fail_memory(err);
    for (size_t i = 0; read && i < doc->population_count; i++)
        read = read_population(doc, i, &populations[i], err);
    for (size_t i = 0; read && i < doc->projection_count; i++)
        read = read_projection(doc, i, &projections[i], err) &&
               job_report(doc->job, "reading", i, doc->projection_count, err);
    doc->model.populations = populations;
    doc->model.population_count = doc->population_count;
    doc->model.projections = projections;
    doc->model.projection_count = doc->projection_count;
    return read ? spk_model_build(&doc->model, options, doc->job, err) : NULL;
}

static bool any_needs_whole_model(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (needs_whole_model(json_array_get(list, i)))
            return true;
    return false;
}

static spk_network *build(document *doc, const spk_read_options *options, spk_error *err)
{
    bool in_ms = doc->model.dt_ms && !doc->model.delays_in_steps;
    if (options->dt && in_ms)
        doc->model.dt_ms = options->dt;
    else if (options->dt)
        note(options, "the time step (--dt) has no effect: this file counts in steps");
    if (options->quantise || in_ms || any_needs_whole_model(doc->populations) ||
        any_needs_whole_model(doc->projections))
        return build_whole(doc, options, err);
    return check_rounding_options(options, err) ? build_exactly(doc, err) : NULL;
}

static void note_idle_biases(const spk_network *network, const spk_read_options *options)
{
    for (size_t i = 0; i < network->populations.count; i++) {
        const population *pop = &network->populations.items[i];
        if (pop->host && (pop->bias.count > 1 || pop->bias.values[0]))
            note(options, "\"%s\" is on the host, so its bias has no effect", pop->name);
    }
}

spk_network *read_json_network(input *in, const char *path, const spk_read_options *options,
                               const spk_job *job, spk_error *err)
{
    document doc = {.reader = {.arrays.path = path, .scale = 1}, .job = job};
    json_t *root = parse_json(in, job, err);
    spk_network *network = NULL;
    if (root && read_outline(&doc, root, err))
        network = build(&doc, options, err);
    for (size_t i = 0; network && i < doc.reader.arrays.files.count; i++) {
        if (!network_add_file(network, doc.reader.arrays.files.items[i], err)) {
            spk_network_free(network);
            network = NULL;
        }
    }
    if (network)
        note_idle_biases(network, options);
    array_store_close(&doc.reader.arrays.store);
    pool_free(&doc.reader.arrays.memory);
    pool_free(&doc.reader.memory);
    json_decref(root);
    return network;
}
