#include "draw/distribution.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "draw/stream.h"
#include "network/array.h"

enum { BLOCK = 1 << 14 };

/* A value outside the bounds is drawn again, so narrower ones would take too long. They are mostly a slip of
 * the sign or the unit. */
#define LEAST_SHARE_IN_BOUNDS 0.01

const char *const distribution_names[] = {
    [SPK_UNIFORM] = "uniform", [SPK_NORMAL] = "normal", [SPK_LOGNORMAL] = "lognormal", NULL};

typedef struct sampler {
    spk_distribution from; /* with its factor and both bounds filled in */
    uint64_t stream;
    bool whole;
    float *values;
    size_t count;
} sampler;

/* The chance of a draw under x, before the factor. The distribution has some width. */
static double share_under(const spk_distribution *from, double x)
{
    const double *p = from->parameters;
    if (from->type == SPK_UNIFORM)
        return MAX(0, MIN((x - p[0]) / (p[1] - p[0]), 1));
    if (from->type == SPK_LOGNORMAL)
        x = x > 0 ? log(x) : -INFINITY;
    return erfc((p[0] - x) / p[1] * M_SQRT1_2) / 2;
}

static bool within_bounds(const spk_distribution *from, double value)
{
    return value >= from->low && value <= from->high;
}

static double share_in_bounds(const spk_distribution *from)
{
    const double *p = from->parameters;
    /* Doubles cannot tell the draws of a narrower one apart. */
    double width = from->type == SPK_UNIFORM ? p[1] - p[0] : p[1];
    if (width <= FLT_EPSILON * MAX(fabs(p[0]), from->type == SPK_LOGNORMAL)) {
        double middle = from->type == SPK_UNIFORM ? p[0] + width / 2 : p[0];
        double value = from->factor * (from->type == SPK_LOGNORMAL ? exp(middle) : middle);
        if (!width || !within_bounds(from, value))
            return within_bounds(from, value);
    }
    return fabs(share_under(from, from->high / from->factor) - share_under(from, from->low / from->factor));
}

static bool check_distribution(const spk_distribution *given, spk_distribution *from, spk_error *err)
{
    if (!given)
        return fail_input(err, ": its data is NULL");
    if ((unsigned)given->type > SPK_LOGNORMAL)
        return fail_input(err, ": %d is not an spk_distribution_type", (int)given->type);
    *from = *given;
    from->factor = given->factor ? given->factor : 1;
    from->low = given->has_low ? given->low : -FLT_MAX;
    from->high = given->has_high ? given->high : FLT_MAX;
    const double *p = from->parameters, numbers[] = {p[0], p[1], from->factor, from->low, from->high};
    const char *name = distribution_names[from->type];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!(fabs(numbers[i]) <= FLT_MAX))
            return fail_input(err, ": %g is not a finite number of 32 bits", numbers[i]);
    if (from->type == SPK_UNIFORM && p[1] < p[0])
        return fail_input(err, ".uniform: needs the lower end first, but has [%g, %g]", p[0], p[1]);
    if (from->type != SPK_UNIFORM && p[1] < 0)
        return fail_input(err, ".%s: the standard deviation %g is negative", name, p[1]);
    if (from->low > from->high)
        return fail_input(err, ".low: %g is over the high bound, %g", from->low, from->high);
    return share_in_bounds(from) >= LEAST_SHARE_IN_BOUNDS ||
           fail_input(err, ": under %g%% of %s [%g, %g] lies from %g to %g", 100 * LEAST_SHARE_IN_BOUNDS,
                      name, p[0], p[1], from->low, from->high);
}

/* Marsaglia's polar method. */
static void draw_normal_pair(rng *generator, double pair[2])
{
    double square;
    do {
        pair[0] = 2 * rng_unit(generator) - 1;
        pair[1] = 2 * rng_unit(generator) - 1;
        square = pair[0] * pair[0] + pair[1] * pair[1];
    } while (square >= 1);
    double stretch = sqrt(-2 * log(square) / square);
    pair[0] *= stretch;
    pair[1] *= stretch;
}

static void draw_pair(const spk_distribution *from, rng *generator, double pair[2])
{
    const double *p = from->parameters;
    if (from->type != SPK_UNIFORM)
        draw_normal_pair(generator, pair);
    for (int i = 0; i < 2; i++) {
        double value =
            p[0] + (from->type == SPK_UNIFORM ? (p[1] - p[0]) * rng_unit(generator) : p[1] * pair[i]);
        pair[i] = from->factor * (from->type == SPK_LOGNORMAL ? exp(value) : value);
    }
}

static bool draw_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker;
    const sampler *self = context;
    rng generator = stream_generator(self->stream, block);
    size_t next = block * BLOCK, end = MIN(next + BLOCK, self->count);
    for (size_t tries = 0; next < end; tries++) {
        if ((double)tries * LEAST_SHARE_IN_BOUNDS > BLOCK) /* twice the expected tries, at the least */
            return fail_input(err, "too few of its draws lie within its bounds");
        double pair[2];
        draw_pair(&self->from, &generator, pair);
        for (int i = 0; i < 2 && next < end; i++)
            if (within_bounds(&self->from, pair[i]))
                self->values[next++] = (float)(self->whole ? rint(pair[i]) : pair[i]);
    }
    return true;
}

bool draw_array(spk_array *array, const array_draw *how, pool *memory, const spk_job *job, spk_error *err)
{
    if (array->type != SPK_DISTRIBUTION)
        return true;
    sampler self = {.stream = stream_named(how->stream, how->name),
                    .whole = how->whole,
                    .count = shape_count(how->rank, how->shape)};
    if (!check_distribution(array->data, &self.from, err))
        return fail_within(err, "%s", how->name);
    self.values = pool_resize(memory, NULL, self.count, sizeof *self.values);
    if (!self.values)
        return fail_memory(err);
    *array = (spk_array){.data = self.values, .type = SPK_FLOAT32, .rank = how->rank};
    memcpy(array->shape, how->shape, how->rank * sizeof *how->shape);
    return job_for_each(job, "drawing", divide_up(self.count, BLOCK), draw_block, &self, err) ||
           fail_within(err, "%s: ", how->name);
}
