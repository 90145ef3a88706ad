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

/* One of the spec's arrays at a time. */
typedef struct column {
    const spk_list_spec *spec;
    const classic_rule *rule;
    size_t count;
    int32_t *values;
    synapse *synapses;
} column;

static bool is_classic(const column *c)
{
    return c->rule->encoder != SPK_ENCODER_OPTIMAL;
}

static bool check_column(const spk_array *array, const char *name, spk_error *err)
{
    return array_check(array, name, err) &&
           (array->rank <= 1 || fail_input(err, "%s: needs one axis, but has %u", name, array->rank));
}

static bool read_column(const column *c, const spk_array *array, field range, spk_error *err)
{
    if (!check_column(array, range.name, err))
        return false;
    uint64_t length = array->rank ? array->shape[0] : c->count;
    if (length != c->count)
        return fail_input(err, "%s[%" PRIu64 "]: %s; the length of %s is %" PRIu64 ", and that of ids %zu",
                          range.name, MIN(length, c->count), length < c->count ? "missing" : "has no id",
                          range.name, length, c->count);
    return !c->count || array_read(array, &range, 0, c->count, c->values, err);
}

static bool read_ids(const column *c, spk_error *err)
{
    if (!read_column(c, &c->spec->ids, (field){.name = "ids", .high = LAST_COMPARTMENT}, err))
        return false;
    unsigned stride = format_stride(&c->rule->format), offset = c->rule->format.index_offset;
    bool must_ascend = is_classic(c);
    for (size_t i = 0; i < c->count; i++) {
        int id = c->values[i];
        unsigned compartment = offset + (unsigned)id * stride;
        if (compartment > LAST_COMPARTMENT)
            return fail_input(err, "ids[%zu]: %d names compartment %u, over the chip's limit of %d", i, id,
                              compartment, LAST_COMPARTMENT);
        if (must_ascend && i && id <= c->values[i - 1])
            return fail_input(err, "ids[%zu]: %d %s %d; a classic encoder needs strictly ascending ids", i,
                              id, id == c->values[i - 1] ? "repeats the" : "comes after", c->values[i - 1]);
        c->synapses[i] = (synapse){.compartment = (uint16_t)compartment};
    }
    return true;
}

/* Judged before the exponent, so that a fractional format rounds nothing that the exponent does not. */
static bool check_classic_weights(const column *c, spk_error *err)
{
    spk_format formats[2] = {c->rule->format, c->rule->format};
    demand capacities[2];
    for (size_t negative = 0; negative < 2; negative++) {
        formats[negative].weight_exp = 0;
        if (c->spec->shared_sign)
            formats[negative].sign = negative ? SPK_INHIBITORY : SPK_EXCITATORY;
        capacities[negative] = format_capacity(&formats[negative]);
    }
    for (size_t i = 0; i < c->count; i++) {
        int weight = c->values[i];
        if (!demand_within(demand_of_weight(weight), capacities[weight < 0]))
            return fail_input(err,
                              "weights[%zu]: %d does not fit %u weight bits with %s, which hold the "
                              "multiples of %d from %d to %d",
                              i, weight, formats[0].weight_bits,
                              c->spec->shared_sign ? "a shared sign" : "mixed signs",
                              1 << format_shift(formats), capacities[1].lowest, capacities[0].highest);
    }
    return true;
}

static bool read_weights(const column *c, spk_error *err)
{
    if (!read_column(c, &c->spec->weights,
                     (field){.name = "weights", .low = -SPK_MAX_WEIGHT, .high = SPK_MAX_WEIGHT}, err) ||
        (is_classic(c) && !check_classic_weights(c, err)))
        return false;
    int exponent = c->spec->weight_exp;
    for (size_t i = 0; i < c->count; i++) {
        int32_t weight = scaled_weight(c->values[i], exponent);
        if (abs(weight) > SPK_MAX_WEIGHT)
            return fail_input(err,
                              "weights[%zu]: %d at exponent %d is %d, past the chip's limit of %d in size", i,
                              c->values[i], exponent, weight, SPK_MAX_WEIGHT);
        c->synapses[i].weight = (int16_t)weight;
    }
    return true;
}

static bool read_delays(const column *c, spk_error *err)
{
    if (c->spec->delays.type == SPK_ABSENT)
        return true;
    if (!read_column(c, &c->spec->delays, (field){.name = "delays", .high = SPK_MAX_DELAY, .unit = " steps"},
                     err))
        return false;
    unsigned bits = is_classic(c) ? c->spec->delay_bits : MAX_DELAY_BITS;
    int longest = bits ? (int)longest_delay(bits) : 0;
    for (size_t i = 0; i < c->count; i++) {
        if (c->values[i] > longest)
            return fail_input(err, "delays[%zu]: %d is over the limit of %d for %u delay bits", i,
                              c->values[i], longest, bits);
        c->synapses[i].delay = (uint8_t)c->values[i];
    }
    return true;
}

static bool read_kernel_ids(const column *c, pool *owner, checked_list *checked, spk_error *err)
{
    if (c->spec->kernel_ids.type == SPK_ABSENT)
        return true;
    field range = {.name = "kernel_ids", .low = INT32_MIN, .high = INT32_MAX, .limit = "the limit of"};
    if (!read_column(c, &c->spec->kernel_ids, range, err))
        return false;
    int32_t *by_compartment = POOL_NEW(owner, int32_t, SPK_MAX_COMPARTMENTS);
    if (!by_compartment)
        return fail_memory(err);
    for (size_t i = 0; i < c->count; i++)
        by_compartment[c->synapses[i].compartment] = c->values[i];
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
    if (!check_settings(spec, encoder, &checked->rule, err) || !check_column(&spec->ids, "ids", err))
        return false;
    uint64_t count = array_count(&spec->ids);
    if (count > SPK_MAX_LIST_SYNAPSES)
        return fail_input(err, "ids: %" PRIu64 " are over the limit of %d for a list", count,
                          SPK_MAX_LIST_SYNAPSES);
    column c = {spec, &checked->rule, count, pool_resize(owner, NULL, count, sizeof *c.values),
                pool_resize(owner, NULL, count, sizeof *c.synapses)};
    if (!c.values || !c.synapses)
        return fail_memory(err);
    if (!read_ids(&c, err) || !read_weights(&c, err) || !read_delays(&c, err) ||
        !read_kernel_ids(&c, owner, checked, err))
        return false;
    pool_release(owner, c.values);
    if (!is_classic(&c))
        count = sort_without_zeros(c.synapses, count);
    checked->list = (synapse_list){c.synapses, (uint32_t)count, spec->index_mult + 1, false};
    return true;
}

bool check_format_limit(uint32_t *max_formats, spk_error *err)
{
    *max_formats = *max_formats ? *max_formats : SPK_MAX_FORMATS;
    return check_setting("max_formats", *max_formats, 1, SPK_MAX_FORMATS, err);
}
