/* Writing a plain network file. An array's file is named after its content, so writing one never changes what
 * an earlier network file means, and the network file itself is replaced last, in one step. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/job.h"
#include "base/numbers.h"
#include "base/printable.h"
#include "base/writer.h"
#include "network/array.h"
#include "network/attribute.h"
#include "network/network.h"
#include "read/json_spec.h"
#include "read/npy.h"
#include "read/readers.h"

enum { MOST_INLINE_VALUES = 32, LONGEST_STEM = 160, FLOAT_DIGITS = 9 };

typedef struct file_writer {
    const spk_network *network;
    const char *path;
    int folder_length, stem_length; /* within the path */
    bool streaming;                 /* to a pipe or a device, which has no folder for arrays */
    pool memory;
    VEC(char *) created; /* array files, to remove after a failure */
    writer out;
    spk_error *err;
} file_writer;

static bool spares_inputs(const spk_network *network, const char *path, spk_error *err)
{
    struct stat output, source;
    if (stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    for (size_t i = 0; i < network->files.names.count; i++) {
        const char *name = network->files.names.items[i];
        if (stat(name, &source) == 0 && source.st_dev == output.st_dev && source.st_ino == output.st_ino)
            return fail_input(err, "%s: would replace the input %s", path, name);
    }
    return true;
}

static bool holds_array(const char *path, const spk_array *array)
{
    array_store store = {0};
    spk_array held;
    bool same = array_store_load(&store, path, NULL, &held, NULL) && held.type == array->type &&
                held.rank == array->rank && array_has_shape(&held, array->rank, array->shape) &&
                memcmp(held.data, array->data, array_count(array) * type_size(array->type)) == 0;
    array_store_close(&store);
    return same;
}

/* Gives the file's name, without its folder. */
static bool write_array_file(file_writer *w, const char *key, const spk_array *array, const char **name)
{
    npy_header header = npy_header_for(array);
    size_t size = array_count(array) * type_size(array->type);
    uint64_t hash = hash_bytes(hash_bytes(0, header.bytes, header.size), array->data, size);
    char text[PATH_MAX + 64];
    snprintf(text, sizeof text, "%.*s%s%s.%016" PRIx64 ".npy", w->folder_length + w->stem_length, w->path,
             w->stem_length ? "." : "", key, hash);
    char *path = pool_string(&w->memory, text);
    if (!path || (access(path, F_OK) != 0 && !VEC_PUSH(&w->memory, &w->created, path)))
        return fail_memory(w->err);
    *name = path + w->folder_length;
    if (holds_array(path, array))
        return true;
    spk_file *file = spares_inputs(w->network, path, w->err) ? spk_file_create(path, w->err) : NULL;
    if (!file)
        return false;
    spk_sink sink = spk_file_sink(file); /* the commit reports a failed write */
    sink.write(sink.context, header.bytes, header.size);
    sink.write(sink.context, array->data, size);
    return spk_file_commit(file, w->err);
}

static void write_nested(writer *out, const spk_array *array, uint32_t axis, size_t *next)
{
    if (axis == array->rank) {
        double value = array_real(array, (*next)++);
        if (array->type == SPK_FLOAT32)
            write_real(out, value, FLOAT_DIGITS);
        else
            write_integer(out, (int64_t)value);
        return;
    }
    write_text(out, "[");
    for (uint64_t i = 0; i < array->shape[axis]; i++) {
        write_text(out, i ? ", " : "");
        write_nested(out, array, axis + 1, next);
    }
    write_text(out, "]");
}

static bool write_array(file_writer *w, const char *key, spk_array array)
{
    write_format(&w->out, ", \"%s\": ", key);
    if (w->streaming || array_count(&array) <= MOST_INLINE_VALUES) {
        write_nested(&w->out, &array, 0, &(size_t){0});
        return true;
    }
    const char *name;
    if (!write_array_file(w, key, &array, &name))
        return false;
    write_text(&w->out, "{\"file\": ");
    write_json_string(&w->out, name);
    write_text(&w->out, "}");
    return true;
}

static spk_array list_of(const void *values, spk_type type, uint32_t count)
{
    return (spk_array){values, type, 1, {count}};
}

static bool write_parameter(file_writer *w, const char *key, const parameter *values)
{
    return write_array(w, key, (spk_array){values->values, SPK_INT32, values->count > 1, {values->count}});
}

static bool write_neuron(file_writer *w, const population *pop)
{
    write_format(&w->out, ", \"neuron\": {\"reset\": \"%s\"", reset_modes[pop->soft_reset]);
    bool written = write_parameter(w, "threshold", &pop->threshold) &&
                   write_parameter(w, "current_decay", &pop->current_decay) &&
                   write_parameter(w, "voltage_decay", &pop->voltage_decay) &&
                   write_parameter(w, "refractory", &pop->refractory);
    write_text(&w->out, "}");
    return written &&
           ((pop->bias.count == 1 && !pop->bias.values[0]) || write_parameter(w, "bias", &pop->bias)) &&
           ((pop->bias_exp.count == 1 && !pop->bias_exp.values[0]) ||
            write_parameter(w, "bias_exp", &pop->bias_exp));
}

static bool write_population(file_writer *w, const population *pop)
{
    write_text(&w->out, "\"name\": ");
    write_json_string(&w->out, pop->name);
    if (!write_array(w, "shape", list_of(pop->shape, SPK_UINT32, pop->rank)))
        return false;
    write_text(&w->out, pop->channels_first ? ", \"channels_first\": true" : "");
    write_text(&w->out, pop->host ? ", \"host\": true" : "");
    if (!pop->host && !write_neuron(w, pop))
        return false;
    for (uint32_t i = 0; pop->names && i < pop->size; i++) {
        write_text(&w->out, i ? ", " : ", \"names\": [");
        write_json_string(&w->out, pop->names[i]);
    }
    write_text(&w->out, pop->names ? "]" : "");
    for (spk_attribute which = 0; which < SPK_ATTRIBUTE_COUNT; which++) {
        spk_values own = pop->attributes[which];
        if (own.count && !write_array(w, attribute_kinds[which].key,
                                      (spk_array){own.values, SPK_FLOAT32, own.count > 1, {own.count}}))
            return false;
    }
    return (pop->rate_count == 1 && pop->rates[0] == 1) ||
           write_array(w, "rate",
                       (spk_array){pop->rates, SPK_FLOAT32, pop->rate_count > 1, {pop->rate_count}});
}

static bool write_edges(file_writer *w, const projection *proj, uint32_t sources)
{
    int32_t *pre = POOL_NEW(&w->memory, int32_t, proj->weight_count);
    if (!pre)
        return fail_memory(w->err);
    for (uint32_t source = 0; source < sources; source++)
        for (uint32_t edge = proj->row_start[source], end = proj->row_start[source + 1]; edge < end; edge++)
            pre[edge] = (int32_t)source;
    bool written = write_array(w, "pre", list_of(pre, SPK_INT32, proj->weight_count));
    pool_release(&w->memory, pre);
    return written && write_array(w, "post", list_of(proj->post, SPK_INT32, proj->weight_count));
}

static bool write_projection(file_writer *w, const projection *proj)
{
    const population *from = &w->network->populations.items[proj->from],
                     *to = &w->network->populations.items[proj->to];
    write_text(&w->out, "\"from\": ");
    write_json_string(&w->out, from->name);
    write_text(&w->out, ", \"to\": ");
    write_json_string(&w->out, to->name);
    write_format(&w->out, ", \"type\": \"%s\"", projection_types[proj->type]);
    spk_array weights = list_of(proj->weights, SPK_INT16, proj->weight_count);
    if (proj->type == SPK_PROJECTION_DENSE) {
        weights = (spk_array){proj->weights, SPK_INT16, 2, {from->size, to->size}};
    } else if (proj->type == SPK_PROJECTION_CONV) {
        weights = (spk_array){proj->weights,
                              SPK_INT16,
                              4,
                              {proj->y.taps, proj->x.taps, from->channels / proj->groups, to->channels}};
        write_format(
            &w->out,
            ", \"stride\": [%u, %u], \"dilation\": [%u, %u], \"padding\": [%u, %u, %u, %u], \"groups\": %u",
            proj->y.stride, proj->x.stride, proj->y.dilation, proj->x.dilation, proj->y.pad_before,
            proj->y.pad_after, proj->x.pad_before, proj->x.pad_after, proj->groups);
    } else if (proj->type == SPK_PROJECTION_SPARSE && !write_edges(w, proj, from->size)) {
        return false;
    }
    spk_array delays = weights;
    delays.type = SPK_UINT8;
    delays.data = proj->delays ? proj->delays : &proj->max_delay;
    delays.rank = proj->delays ? delays.rank : 0;
    if (proj->type != SPK_PROJECTION_CONV && proj->weight_count &&
        memcmp(proj->weights, proj->weights + 1, (proj->weight_count - 1) * sizeof *proj->weights) == 0)
        weights.rank = 0;
    return write_array(w, "weights", weights) && (!proj->max_delay || write_array(w, "delays", delays));
}

static bool write_document(file_writer *w, const spk_job *job)
{
    const spk_network *network = w->network;
    write_format(&w->out, "{\n  \"synpack\": %d,\n  \"name\": ", NETWORK_FILE_VERSION);
    write_json_string(&w->out, network->name);
    if (network->step_ms) {
        write_text(&w->out, ",\n  \"step_ms\": ");
        write_json_real(&w->out, network->step_ms);
    }
    if (network->seed)
        write_format(&w->out, ",\n  \"seed\": %" PRIu64, network->seed);
    write_text(&w->out, ",\n  \"populations\": [");
    for (size_t i = 0; i < network->populations.count; i++) {
        write_text(&w->out, i ? ",\n    {" : "\n    {");
        if (!write_population(w, &network->populations.items[i]))
            return false;
        write_text(&w->out, "}");
    }
    write_text(&w->out, "\n  ],\n  \"projections\": [");
    for (size_t i = 0; i < network->projections.count; i++) {
        write_text(&w->out, i ? ",\n    {" : "\n    {");
        if (!job_report(job, "writing", i, network->projections.count, w->err) ||
            !write_projection(w, &network->projections.items[i]))
            return false;
        write_text(&w->out, "}");
    }
    write_text(&w->out, "\n  ]\n}\n");
    return writer_finish(&w->out, w->err);
}

static void split_path(file_writer *w)
{
    const char *slash = strrchr(w->path, '/'), *name = slash ? slash + 1 : w->path, *dot = strrchr(name, '.');
    size_t stem = dot ? (size_t)(dot - name) : strlen(name);
    w->folder_length = (int)(name - w->path);
    w->stem_length = stem <= LONGEST_STEM && is_utf8(name) ? (int)stem : 0;
}

bool spk_network_write(const spk_network *network, const char *path, const spk_job *job, spk_error *err)
{
    if (!network->populations.count)
        return fail_input(err, "%s: a network file needs at least one population", path);
    spk_file *file = spares_inputs(network, path, err) ? spk_file_create(path, err) : NULL;
    if (!file)
        return false;
    file_writer w = {.network = network, .path = path, .streaming = file_is_stream(file), .err = err};
    split_path(&w);
    writer_start(&w.out, spk_file_sink(file));
    bool written = spk_file_finish(file, write_document(&w, job), err);
    for (size_t i = 0; !written && i < w.created.count; i++)
        unlink(w.created.items[i]);
    pool_free(&w.memory);
    return written;
}
