#include "read/connections/table_wiring.h"

#include <math.h>

#include "base/error.h"
#include "network/build.h"

bool wiring_neuron(table_wiring *w, table_cell name, uint32_t *number)
{
    *number = name_table_find(&w->names, name.text, name.length);
    if (*number != NAME_ABSENT)
        return true;
    if (!check_name(name.text, w->err))
        return fail_within(w->err, "a neuron's name");
    *number = (uint32_t)w->names.names.count;
    if (*number == MAX_NEURONS)
        return fail_input(w->err, "over the limit of %d neurons", MAX_NEURONS);
    const char *copy = pool_string(&w->memory, name.text);
    return (copy && name_table_add(&w->memory, &w->names, copy)) || fail_memory(w->err);
}

bool wiring_number(table_wiring *w, table_cell cell, const char *what, const field *range, double *value)
{
    if (!number_read(&w->table.numbers, cell, what, value, w->err))
        return false;
    if (!range || (*value >= range->low && *value <= range->high && *value == (int32_t)*value))
        return true;
    if (!number_style_check(&w->table.numbers, w->err))
        return false;
    field_check(*value, range, w->err);
    return fail_within(w->err, "%s %s", what, cell.text);
}

bool wiring_weight(table_wiring *w, table_cell cell, double *weight)
{
    return wiring_number(w, cell, "weight", w->options->quantise ? NULL : &weight_range, weight);
}

bool wiring_add(table_wiring *w, uint32_t pre, uint32_t post, double weight, uint8_t delay)
{
    if (w->pre.count == MAX_PROJECTION_WEIGHTS)
        return fail_input(w->err, "over the limit of %d edges", MAX_PROJECTION_WEIGHTS);
    return (VEC_PUSH(&w->memory, &w->pre, pre) && VEC_PUSH(&w->memory, &w->post, post) &&
            VEC_PUSH(&w->memory, &w->delays, delay) &&
            (w->options->quantise ? VEC_PUSH(&w->memory, &w->real_weights, weight)
                                  : VEC_PUSH(&w->memory, &w->weights, (int16_t)weight))) ||
           fail_memory(w->err);
}

void wiring_inhibit(table_wiring *w, size_t edge)
{
    if (w->options->quantise)
        w->real_weights.items[edge] = -fabs(w->real_weights.items[edge]);
    else
        w->weights.items[edge] = (int16_t)-abs(w->weights.items[edge]);
}
