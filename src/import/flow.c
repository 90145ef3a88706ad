#include "import/flow.h"

#include <string.h>

static term *new_terms(importer *im, size_t count)
{
    if (count > MAX_TERMS) {
        (void)fail_input(im->err, "over %d paths lead to it, the limit", MAX_TERMS);
        return NULL;
    }
    return import_reserve(im, count * sizeof(term) / sizeof(double)) ? IMPORT_NEW(im, term, count) : NULL;
}

/* Gives the flow terms of its own, with room for more. */
static term *copy_terms(importer *im, flow *f, size_t extra)
{
    term *terms = new_terms(im, f->term_count + extra);
    if (terms && f->term_count)
        memcpy(terms, f->terms, f->term_count * sizeof *terms);
    if (terms)
        f->terms = terms;
    return terms;
}

term *flow_own_terms(importer *im, flow *f)
{
    return copy_terms(im, f, 0);
}

bool flow_from_spikes(importer *im, uint32_t source, const tensor_shape *s, flow *result)
{
    term *only = new_terms(im, 1);
    if (!only)
        return false;
    *only = (term){.source = source, .map = linear_identity((uint32_t)shape_size(s))};
    *result = (flow){.shape = *s, .terms = only, .term_count = 1};
    return true;
}

bool flow_is_spikes(const flow *f)
{
    return f->term_count == 1 && linear_is_identity(&f->terms->map) && !f->bias.data &&
           !f->terms->input_delays.data;
}

bool flow_add(importer *im, flow *sum, const flow *other)
{
    if (!sum->shape.rank) {
        *sum = *other;
        return true;
    }
    if (shape_size(&sum->shape) != shape_size(&other->shape))
        return fail_input(im->err, "its inputs have shapes %s and %s, which do not add",
                          SHAPE_TEXT(sum->shape), SHAPE_TEXT(other->shape));
    term *terms = copy_terms(im, sum, other->term_count);
    for (size_t i = 0; terms && i < other->term_count; i++)
        terms[sum->term_count++] = other->terms[i];
    return terms && values_add(im, sum->bias, other->bias, &sum->bias);
}

/* Moves the outputs of a term that have one delay into a term of their own. */
static bool add_share(importer *im, flow *split, const term *whole, double delay)
{
    double *mask = IMPORT_NEW(im, double, whole->map.outputs);
    if (!mask)
        return false;
    for (uint32_t i = 0; i < whole->map.outputs; i++)
        mask[i] = whole->output_delays.data[i] == delay;
    linear select = linear_diagonal(whole->map.outputs, (values){mask, whole->map.outputs});
    term share = {.source = whole->source};
    values steps;
    return linear_compose(im, &whole->map, &select, &share.map) && values_constant(im, delay, &steps) &&
           values_add(im, whole->input_delays, steps, &share.input_delays) &&
           flow_add(im, split, &(flow){.shape = split->shape, .terms = &share, .term_count = 1});
}

/* A map that mixes elements of different delays needs a term for each delay. */
static bool split_by_delay(importer *im, flow *f)
{
    flow split = {.shape = f->shape, .bias = f->bias};
    for (const term *t = f->terms; t != flow_end(f); t++) {
        if (!t->output_delays.data &&
            !flow_add(im, &split, &(flow){.shape = f->shape, .terms = t, .term_count = 1}))
            return false;
        bool seen[SPK_MAX_DELAY + 1] = {0};
        for (size_t i = 0; i < t->output_delays.count; i++) {
            int delay = (int)t->output_delays.data[i];
            if (!seen[delay] && !add_share(im, &split, t, delay))
                return false;
            seen[delay] = true;
        }
    }
    *f = split;
    return true;
}

bool flow_map(importer *im, flow *f, const linear *map, const tensor_shape *result)
{
    bool delayed = false;
    for (size_t i = 0; i < f->term_count; i++)
        delayed |= f->terms[i].output_delays.data != NULL;
    if (delayed && map->type != SPK_PROJECTION_ONE_TO_ONE && !split_by_delay(im, f))
        return false;
    term *terms = copy_terms(im, f, 0);
    if (!terms)
        return false;
    for (size_t i = 0; i < f->term_count; i++)
        if (!linear_compose(im, &terms[i].map, map, &terms[i].map))
            return false;
    f->shape = *result;
    return linear_apply(im, map, f->bias, &f->bias);
}

bool flow_convolve(importer *im, flow *f, const linear *kernel, unsigned spatial_axes)
{
    tensor_shape result = grid_shape(&kernel->out, spatial_axes);
    return flow_map(im, f, kernel, &result);
}

bool flow_scale(importer *im, flow *f, values gains)
{
    linear map = linear_diagonal((uint32_t)shape_size(&f->shape), gains);
    return flow_map(im, f, &map, &f->shape);
}

bool flow_move(importer *im, flow *f, const uint32_t *places, const tensor_shape *result)
{
    uint32_t size = (uint32_t)shape_size(&f->shape), *starts = IMPORT_NEW(im, uint32_t, size + 1);
    double *ones = starts ? IMPORT_NEW(im, double, size) : NULL;
    if (!ones)
        return false;
    for (uint32_t i = 0; i < size; i++) {
        starts[i + 1] = i + 1;
        ones[i] = 1;
    }
    linear map = {.type = SPK_PROJECTION_SPARSE,
                  .inputs = size,
                  .outputs = (uint32_t)shape_size(result),
                  .weights = {ones, size},
                  .row_start = starts,
                  .post = places};
    return flow_map(im, f, &map, result);
}

bool flow_transpose(importer *im, flow *f, const uint32_t *order)
{
    tensor_shape result = {.rank = f->shape.rank};
    uint32_t strides[SPK_MAX_RANK] = {0}, size = 1;
    for (uint32_t axis = result.rank; axis--;) {
        result.axes[axis] = f->shape.axes[order[axis]];
        strides[order[axis]] = size;
        size *= (uint32_t)result.axes[axis];
    }
    uint32_t *places = IMPORT_NEW(im, uint32_t, size);
    bool moves = false;
    for (uint32_t i = 0; places && i < size; i++) {
        for (uint32_t axis = result.rank, rest = i; axis--; rest /= (uint32_t)f->shape.axes[axis])
            places[i] += rest % (uint32_t)f->shape.axes[axis] * strides[axis];
        moves |= places[i] != i;
    }
    if (moves)
        return flow_move(im, f, places, &result);
    f->shape = result;
    return places != NULL;
}

bool flow_put_channels_last(importer *im, flow *f)
{
    uint32_t order[SPK_MAX_RANK] = {0};
    for (uint32_t axis = 0; axis + 1 < f->shape.rank; axis++)
        order[axis] = axis + 1;
    return flow_transpose(im, f, order);
}

static bool check_delays(importer *im, values steps)
{
    for (size_t i = 0; i < steps.count; i++)
        if (!(steps.data[i] >= 0 && steps.data[i] <= SPK_MAX_DELAY) || steps.data[i] != (int)steps.data[i])
            return fail_input(im->err,
                              "delay: %g steps is not a whole number from 0 to the chip's limit of %d",
                              steps.data[i], SPK_MAX_DELAY);
    return true;
}

bool flow_delay(importer *im, flow *f, values steps)
{
    if (values_uniform(steps))
        steps.count = 1;
    if (steps.count == 1 && value_at(steps, 0) == 0)
        return true;
    term *terms = copy_terms(im, f, 0);
    if (!terms || !check_delays(im, steps))
        return false;
    for (term *t = terms; t < terms + f->term_count; t++) {
        bool by_input = steps.count == 1 || t->map.type == SPK_PROJECTION_ONE_TO_ONE;
        values *delays = by_input ? &t->input_delays : &t->output_delays;
        if (!values_add(im, *delays, steps, delays) || !check_delays(im, *delays))
            return false;
    }
    return true;
}

bool flow_add_bias(importer *im, flow *f, const tensor *bias, bool channels_first)
{
    values added, given = {bias->data, bias->count};
    if (!tensor_spread(im, bias, "bias", &f->shape, channels_first, &added))
        return false;
    return (values_uniform(given) && value_at(given, 0) == 0) || values_add(im, f->bias, added, &f->bias);
}
