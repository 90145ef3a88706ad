#include "encoders/public/spec.h"

#include <inttypes.h>

#include "base/error.h"
#include "network/array.h"

enum { LAST_COMPARTMENT = SPK_MAX_COMPARTMENTS - 1 };

const char *spk_encoder_name(spk_encoder encoder)
{
    static const char *const names[] = {"optimal", "sparse", "runlength", "dense1", "dense2"};
    return (unsigned)encoder < COUNT_OF(names) ? names[encoder] : NULL;
}

static bool check_setting(const char *name, int64_t value, int low, int high, spk_error *err)
{
    return (value >= low && value <= high) ||
           fail_input(err, "%s: %" PRId64 " is outside the chip's range of %d to %d", name, value, low, high);
}

static bool check_widths(const spk_list_spec *spec, spk_error *err)
{
    if (spec->weight_bits == 7 || spec->weight_bits > MAX_WEIGHT_BITS)
        return fail_input(err, "weight_bits: the chip takes 1 to 6, or 8, not %u", spec->weight_bits);
    if (spec->delay_bits && (spec->delay_bits < MIN_DELAY_BITS || spec->delay_bits > MAX_DELAY_BITS))
        return fail_input(err, "delay_bits: a classic encoder takes 0, or 3 to 6, not %u", spec->delay_bits);
    return !spec->max_entry_synapses ||
           check_setting("max_entry_synapses", spec->max_entry_synapses, 1, SPK_MAX_ENTRY_SYNAPSES, err);
}

static bool check_settings(const spk_list_spec *spec, spk_encoder encoder, classic_rule *rule, spk_error *err)
{
    if (!spk_encoder_name(encoder))
        return fail_input(err, "encoder: %d is not an spk_encoder", (int)encoder);
    if (!check_setting("index_offset", spec->index_offset, 0, MAX_INDEX_OFFSET, err) ||
        !check_setting("index_mult", spec->index_mult, 0, MAX_STRIDE - 1, err) ||
        !check_setting("weight_exp", spec->weight_exp, -MAX_WEIGHT_EXP, MAX_WEIGHT_EXP, err) ||
        (encoder != SPK_ENCODER_OPTIMAL && !check_widths(spec, err)))
        return false;
    spk_format format = {.sign = SPK_MIXED,
                         .weight_bits = (uint8_t)(spec->weight_bits ? spec->weight_bits : MAX_WEIGHT_BITS),
                         .weight_exp = (int8_t)spec->weight_exp,
                         .delay_bits = (uint8_t)spec->delay_bits,
                         .index_offset = (uint8_t)spec->index_offset,
                         .index_mult = (uint8_t)spec->index_mult};
    unsigned limit = spec->max_entry_synapses ? spec->max_entry_synapses : SPK_MAX_ENTRY_SYNAPSES;
    *rule = (classic_rule){encoder, limit, format, spec->soft_reset};
    return true;
}

/* Reads the spec's arrays into `synapses`, each in turn through `values`. */
typedef struct list_reader {
    const spk_list_spec *spec;
    const classic_rule *rule;
    size_t count;
    int32_t *values;
    synapse *synapses;
} list_reader;

static bool is_classic(const list_reader *reader)
{
    return reader->rule->encoder != SPK_ENCODER_OPTIMAL;
}

static bool check_array(const spk_array *array, const char *name, spk_error *err)
{
    return array_check(array, name, err) &&
           (array->rank <= 1 || fail_input(err, "%s: needs one axis, but has %u", name, array->rank));
}

static bool read_values(const list_reader *reader, const spk_array *array, field range, spk_error *err)
{
    if (!check_array(array, range.name, err))
        return false;
    uint64_t length = array->rank ? array->shape[0] : reader->count;
    if (length != reader->count)
        return fail_input(err, "%s[%" PRIu64 "]: %s; the length of %s is %" PRIu64 ", and that of ids %zu",
                          range.name, MIN(length, reader->count),
                          length < reader->count ? "missing" : "has no id", range.name, length,
                          reader->count);
    return !reader->count || array_read(array, &range, 0, reader->count, reader->values, err);
}

static bool read_ids(const list_reader *reader, spk_error *err)
{
    if (!read_values(reader, &reader->spec->ids, (field){.name = "ids", .high = LAST_COMPARTMENT}, err))
        return false;
    unsigned stride = format_stride(&reader->rule->format), offset = reader->rule->format.index_offset;
    bool must_ascend = is_classic(reader);
    for (size_t i = 0; i < reader->count; i++) {
        int id = reader->values[i];
        unsigned compartment = offset + (unsigned)id * stride;
        if (compartment > LAST_COMPARTMENT)
            return fail_input(err, "ids[%zu]: %d names compartment %u, over the chip's limit of %d", i, id,
                              compartment, LAST_COMPARTMENT);
        if (must_ascend && i && id <= reader->values[i - 1])
            return fail_input(err, "ids[%zu]: %d %s %d; a classic encoder needs strictly ascending ids", i,
                              id, id == reader->values[i - 1] ? "repeats the" : "comes after",
                              reader->values[i - 1]);
        reader->synapses[i] = (synapse){.compartment = (uint16_t)compartment};
    }
    return true;
}

/* Checks the weights before the exponent scales them: a negative one rounds, and would hide a misfit. */
static bool check_classic_weights(const list_reader *reader, spk_error *err)
{
    spk_format formats[2] = {reader->rule->format, reader->rule->format};
    demand capacities[2];
    for (size_t negative = 0; negative < 2; negative++) {
        formats[negative].weight_exp = 0;
        if (reader->spec->shared_sign)
            formats[negative].sign = negative ? SPK_INHIBITORY : SPK_EXCITATORY;
        capacities[negative] = format_capacity(&formats[negative]);
    }
    for (size_t i = 0; i < reader->count; i++) {
        int weight = reader->values[i];
        if (!demand_within(demand_of_weight(weight), capacities[weight < 0]))
            return fail_input(err,
                              "weights[%zu]: %d does not fit %u weight bits with %s, which hold the "
                              "multiples of %d from %d to %d",
                              i, weight, formats[0].weight_bits,
                              reader->spec->shared_sign ? "a shared sign" : "mixed signs",
                              1 << format_shift(formats), capacities[1].lowest, capacities[0].highest);
    }
    return true;
}

static bool read_weights(const list_reader *reader, spk_error *err)
{
    if (!read_values(reader, &reader->spec->weights,
                     (field){.name = "weights", .low = -SPK_MAX_WEIGHT, .high = SPK_MAX_WEIGHT}, err) ||
        (is_classic(reader) && !check_classic_weights(reader, err)))
        return false;
    int exponent = reader->spec->weight_exp;
    for (size_t i = 0; i < reader->count; i++) {
        int32_t weight = scaled_weight(reader->values[i], exponent);
        if (abs(weight) > SPK_MAX_WEIGHT)
            return fail_input(err,
                              "weights[%zu]: %d at exponent %d is %d, past the chip's limit of %d in size", i,
                              reader->values[i], exponent, weight, SPK_MAX_WEIGHT);
        reader->synapses[i].weight = (int16_t)weight;
    }
    return true;
}

static bool read_delays(const list_reader *reader, spk_error *err)
{
    if (reader->spec->delays.type == SPK_ABSENT)
        return true;
    if (!read_values(reader, &reader->spec->delays,
                     (field){.name = "delays", .high = SPK_MAX_DELAY, .unit = " steps"}, err))
        return false;
    unsigned bits = is_classic(reader) ? reader->spec->delay_bits : MAX_DELAY_BITS;
    int longest = bits ? (int)longest_delay(bits) : 0;
    for (size_t i = 0; i < reader->count; i++) {
        if (reader->values[i] > longest)
            return fail_input(err, "delays[%zu]: %d is over the limit of %d for %u delay bits", i,
                              reader->values[i], longest, bits);
        reader->synapses[i].delay = (uint8_t)reader->values[i];
    }
    return true;
}

static bool read_kernel_ids(const list_reader *reader, pool *owner, checked_list *checked, spk_error *err)
{
    if (reader->spec->kernel_ids.type == SPK_ABSENT)
        return true;
    field range = {.name = "kernel_ids", .low = INT32_MIN, .high = INT32_MAX, .limit = "the limit of"};
    if (!read_values(reader, &reader->spec->kernel_ids, range, err))
        return false;
    int32_t *by_compartment = POOL_NEW(owner, int32_t, SPK_MAX_COMPARTMENTS);
    if (!by_compartment)
        return fail_memory(err);
    for (size_t i = 0; i < reader->count; i++)
        by_compartment[reader->synapses[i].compartment] = reader->values[i];
    checked->kernel_ids = by_compartment;
    return true;
}

static int by_compartment(const void *a, const void *b)
{
    return ((const synapse *)a)->compartment - ((const synapse *)b)->compartment;
}

/* The order within a compartment does not matter: the optimal encoder sums it by delay. */
static size_t sort_without_zeros(synapse *synapses, size_t count)
{
    size_t kept = 0;
    bool sorted = true;
    for (size_t i = 0, previous = 0; i < count; i++) {
        synapse s = synapses[i];
        sorted &= s.compartment >= previous;
        previous = s.compartment;
        synapses[kept] = s;
        kept += s.weight != 0;
    }
    if (!sorted)
        qsort(synapses, kept, sizeof *synapses, by_compartment);
    return kept;
}

bool check_list_spec(const spk_list_spec *spec, spk_encoder encoder, pool *owner, checked_list *checked,
                     spk_error *err)
{
    *checked = (checked_list){.shared_sign = spec->shared_sign};
    if (!check_settings(spec, encoder, &checked->rule, err) || !check_array(&spec->ids, "ids", err))
        return false;
    uint64_t count = array_count(&spec->ids);
    if (count > SPK_MAX_LIST_SYNAPSES)
        return fail_input(err, "ids: %" PRIu64 " are over the limit of %d for a list", count,
                          SPK_MAX_LIST_SYNAPSES);
    list_reader reader = {spec, &checked->rule, count, pool_resize(owner, NULL, count, sizeof *reader.values),
                          pool_resize(owner, NULL, count, sizeof *reader.synapses)};
    if (!reader.values || !reader.synapses)
        return fail_memory(err);
    if (!read_ids(&reader, err) || !read_weights(&reader, err) || !read_delays(&reader, err) ||
        !read_kernel_ids(&reader, owner, checked, err))
        return false;
    pool_release(owner, reader.values);
    if (!is_classic(&reader))
        count = sort_without_zeros(reader.synapses, count);
    checked->list = (synapse_list){reader.synapses, (uint32_t)count, spec->index_mult + 1, false};
    return true;
}

bool check_format_limit(uint32_t *max_formats, spk_error *err)
{
    *max_formats = *max_formats ? *max_formats : SPK_MAX_FORMATS;
    return check_setting("max_formats", *max_formats, 1, SPK_MAX_FORMATS, err);
}
