#include "import/linear.h"

#include "import/kernel.h"

linear linear_diagonal(uint32_t size, values gains)
{
    if (values_uniform(gains))
        gains.count = 1;
    return (linear){.type = SPK_PROJECTION_ONE_TO_ONE, .inputs = size, .outputs = size, .weights = gains};
}

linear linear_identity(uint32_t size)
{
    static const double one = 1;
    return linear_diagonal(size, (values){&one, 1});
}

bool linear_is_identity(const linear *map)
{
    return map->type == SPK_PROJECTION_ONE_TO_ONE && map->weights.count == 1 && map->weights.data[0] == 1;
}

/* Gives the zeroed weights, to be filled. */
static double *new_dense(importer *im, uint32_t inputs, uint32_t outputs, linear *result)
{
    size_t count = (size_t)inputs * outputs;
    double *weights = IMPORT_NEW(im, double, count);
    *result = (linear){
        .type = SPK_PROJECTION_DENSE, .inputs = inputs, .outputs = outputs, .weights = {weights, count}};
    return weights;
}

bool linear_from_rows(importer *im, const double *rows, uint32_t inputs, uint32_t outputs, linear *result)
{
    double *weights = new_dense(im, inputs, outputs, result);
    if (!weights)
        return false;
    for (size_t input = 0; input < inputs; input++)
        for (size_t output = 0; output < outputs; output++)
            weights[input * outputs + output] = rows[output * inputs + input];
    return true;
}

/* Lists the outputs that one input reaches, each once. entries has room for all outputs. */
static size_t list_row(const linear *map, uint32_t input, linear_entry *entries)
{
    size_t count = 0;
    switch (map->type) {
    case SPK_PROJECTION_CONV:
        return kernel_row(map, input, entries);
    case SPK_PROJECTION_ONE_TO_ONE:
        entries[count++] = (linear_entry){input, value_at(map->weights, input)};
        break;
    case SPK_PROJECTION_DENSE:
        for (uint32_t output = 0; output < map->outputs; output++)
            entries[count++] =
                (linear_entry){output, map->weights.data[(size_t)input * map->outputs + output]};
        break;
    case SPK_PROJECTION_SPARSE:
        for (uint32_t edge = map->row_start[input]; edge < map->row_start[input + 1]; edge++)
            entries[count++] = (linear_entry){map->post[edge], map->weights.data[edge]};
        break;
    }
    return count;
}

static linear_entry *new_row(importer *im, const linear *map)
{
    return IMPORT_NEW(im, linear_entry, map->outputs);
}

bool linear_apply(importer *im, const linear *map, values input, values *output)
{
    *output = input;
    if (!input.data || linear_is_identity(map))
        return true;
    double *sums = IMPORT_NEW(im, double, map->outputs);
    linear_entry *row = sums ? new_row(im, map) : NULL;
    if (!row)
        return false;
    for (uint32_t i = 0; i < map->inputs; i++) {
        double value = value_at(input, i);
        for (size_t k = 0, count = value == 0 ? 0 : list_row(map, i, row); k < count; k++)
            sums[row[k].output] += value * row[k].weight;
    }
    pool_release(&im->memory, row);
    *output = (values){sums, map->outputs};
    return true;
}

/* Works out a product of two maps row by row, as Gustavson (1978) multiplies sparse matrices. */
typedef struct product {
    const linear *first, *second;
    linear_entry *first_row, *second_row;
    linear_entry *row; /* the result */
    uint32_t *places;  /* by output: one more than its place in row, or 0 */
} product;

static size_t multiply_row(const product *p, uint32_t input)
{
    size_t count = 0;
    for (size_t i = 0, middles = list_row(p->first, input, p->first_row); i < middles; i++) {
        linear_entry middle = p->first_row[i];
        size_t ends = middle.weight == 0 ? 0 : list_row(p->second, middle.output, p->second_row);
        for (size_t k = 0; k < ends; k++) {
            linear_entry end = p->second_row[k];
            if (end.weight == 0)
                continue;
            if (!p->places[end.output]) {
                p->row[count++] = (linear_entry){end.output, 0};
                p->places[end.output] = (uint32_t)count;
            }
            p->row[p->places[end.output] - 1].weight += middle.weight * end.weight;
        }
    }
    for (size_t i = 0; i < count; i++)
        p->places[p->row[i].output] = 0;
    return count;
}

static bool multiply_densely(importer *im, const product *p, linear *result)
{
    double *weights = new_dense(im, p->first->inputs, p->second->outputs, result);
    for (uint32_t input = 0; weights && input < result->inputs; input++)
        for (size_t i = 0, count = multiply_row(p, input); i < count; i++)
            weights[(size_t)input * result->outputs + p->row[i].output] = p->row[i].weight;
    return weights != NULL;
}

static bool has_kernel(const linear *map)
{
    return map->type == SPK_PROJECTION_CONV || map->unrolled;
}

/* Counts first, so that a product past the limit is refused before it takes the memory. */
static bool multiply_sparsely(importer *im, const product *p, linear *result)
{
    uint32_t inputs = p->first->inputs, *starts = IMPORT_NEW(im, uint32_t, inputs + 1);
    if (!starts)
        return false;
    for (uint32_t input = 0; input < inputs; input++) {
        size_t count = multiply_row(p, input);
        if (!import_reserve(im, count))
            return false;
        starts[input + 1] = starts[input] + (uint32_t)count;
    }
    uint32_t *post = POOL_NEW(&im->memory, uint32_t, starts[inputs]);
    double *weights = POOL_NEW(&im->memory, double, starts[inputs]);
    if (!post || !weights)
        return fail_memory(im->err);
    for (uint32_t input = 0; input < inputs; input++) {
        for (size_t i = 0, count = multiply_row(p, input); i < count; i++) {
            post[starts[input] + i] = p->row[i].output;
            weights[starts[input] + i] = p->row[i].weight;
        }
    }
    *result = (linear){.type = SPK_PROJECTION_SPARSE,
                       .inputs = inputs,
                       .outputs = p->second->outputs,
                       .weights = {weights, starts[inputs]},
                       .row_start = starts,
                       .post = post,
                       .unrolled = has_kernel(p->first) || has_kernel(p->second)};
    return true;
}

static bool multiply(importer *im, const linear *first, const linear *second, bool dense, linear *result)
{
    product p = {.first = first, .second = second};
    bool done = (p.first_row = new_row(im, first)) && (p.second_row = new_row(im, second)) &&
                (p.row = new_row(im, second)) && (p.places = IMPORT_NEW(im, uint32_t, second->outputs)) &&
                (dense ? multiply_densely(im, &p, result) : multiply_sparsely(im, &p, result));
    pool_release(&im->memory, p.first_row);
    pool_release(&im->memory, p.second_row);
    pool_release(&im->memory, p.row);
    pool_release(&im->memory, p.places);
    return done;
}

bool linear_unroll(importer *im, const linear *map, linear *result)
{
    linear first = *map, second = linear_identity(map->outputs);
    return multiply(im, &first, &second, false, result);
}

/* Whether a map is a kernel on this grid. A gain for each channel is one, of a single tap. */
static bool is_kernel_on(const linear *map, const grid *own, const grid *g)
{
    return map->type == SPK_PROJECTION_CONV
               ? grid_equal(own, g)
               : map->type == SPK_PROJECTION_ONE_TO_ONE && values_per_channel(map->weights, g);
}

bool linear_compose(importer *im, const linear *first, const linear *second, linear *result)
{
    linear a = *first, b = *second; /* result may be either */
    if (linear_is_identity(&a) || linear_is_identity(&b)) {
        *result = linear_is_identity(&a) ? b : a;
        return true;
    }
    if (a.type == SPK_PROJECTION_ONE_TO_ONE && b.type == SPK_PROJECTION_ONE_TO_ONE) {
        values gains;
        if (!linear_apply(im, &b, a.weights, &gains))
            return false;
        *result = linear_diagonal(a.inputs, gains);
        return true;
    }
    if (a.type == SPK_PROJECTION_CONV || b.type == SPK_PROJECTION_CONV) {
        grid middle = a.type == SPK_PROJECTION_CONV ? a.out : b.in;
        if (is_kernel_on(&a, &a.out, &middle) && is_kernel_on(&b, &b.in, &middle)) {
            linear *gains = a.type == SPK_PROJECTION_CONV ? &b : &a;
            if (gains->type != SPK_PROJECTION_CONV && !kernel_from_gains(im, &middle, gains->weights, gains))
                return false;
            if (kernels_merge(&a, &b))
                return kernel_compose(im, &a, &b, result);
        }
    }
    return multiply(im, &a, &b, a.type == SPK_PROJECTION_DENSE || b.type == SPK_PROJECTION_DENSE, result);
}
