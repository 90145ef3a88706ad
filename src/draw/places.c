#include "draw/places.h"

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "network/array.h"

static bool check_positions(places *result, const spk_array *positions, spk_error *err)
{
    uint32_t size = result->pop->size;
    if (!array_check(positions, "positions", err))
        return false;
    uint64_t count = array_count(positions), dimensions = count / size;
    if (dimensions < 1 || dimensions > SPK_MAX_DIMENSIONS ||
        !array_has_shape(positions, 2, (uint64_t[]){size, dimensions}))
        return fail_input(err,
                          "positions: has shape %s, but needs a row of 1 to %d numbers for each neuron (%u)",
                          format_shape(positions->rank, positions->shape).text, SPK_MAX_DIMENSIONS, size);
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(array_real(positions, i)) <= FLT_MAX)) {
            error_set(err, SPK_BAD_INPUT, " is not a finite number of 32 bits");
            return array_blame(positions, "positions", i, err);
        }
    }
    result->positions = positions;
    result->dimensions = (uint32_t)dimensions;
    return true;
}

bool places_of(places *result, const spk_population_spec *spec, const population *pop, spk_error *err)
{
    *result = (places){.pop = pop, .spacing = spec->spacing};
    if (!(spec->spacing >= 0 && spec->spacing <= FLT_MAX))
        return fail_input(err, "spacing: %g is not a length", spec->spacing);
    if (spec->positions.type != SPK_ABSENT)
        return spec->spacing ? fail_input(err, "spacing: is for a grid, but there are positions")
                             : check_positions(result, &spec->positions, err);
    /* With up to two axes, each is one of space. With more, the channels share a place. */
    result->dimensions = pop->rank == 1 ? 1 : 2;
    result->columns = pop->rank <= 2 ? pop->shape[pop->rank - 1] : pop->width;
    result->rows = pop->rank <= 2 ? pop->size / result->columns : pop->height;
    return true;
}

bool places_check_alike(const places *a, const places *b, spk_error *err)
{
    if (a->dimensions != b->dimensions)
        return fail_input(
            err,
            "\"%s\" lies in %u dimensions and \"%s\" in %u; give both \"positions\", or a grid's \"shape\"",
            a->pop->name, a->dimensions, b->pop->name, b->dimensions);
    bool a_open = !a->positions && !a->spacing, b_open = !b->positions && !b->spacing;
    if (a_open && b_open ? a->rows != b->rows || a->columns != b->columns : a_open || b_open)
        return fail_input(
            err,
            "it is open how \"%s\" and \"%s\" lie over each other; give each a \"spacing\" or \"positions\"",
            a->pop->name, b->pop->name);
    return true;
}

place place_of_neuron(const places *all, uint32_t neuron)
{
    place result = {0};
    if (all->positions) {
        for (uint32_t axis = 0; axis < all->dimensions; axis++)
            result.at[axis] = array_real(all->positions, (size_t)neuron * all->dimensions + axis);
        return result;
    }
    /* In the middle of its square, so that a coarser grid over the same sheet lies evenly on a finer one. */
    uint32_t point = all->pop->rank <= 2 ? neuron : neuron_pixel(all->pop, neuron);
    const uint32_t indices[] = {point / all->columns, point % all->columns};
    for (uint32_t axis = 0; axis < all->dimensions; axis++)
        result.at[axis] = (indices[axis + 2 - all->dimensions] + 0.5) * (all->spacing ? all->spacing : 1);
    return result;
}
